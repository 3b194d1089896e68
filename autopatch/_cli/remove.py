"""`autopatch remove`: delete patches of the team's folder, unless another builds on them."""

from __future__ import annotations

from pathlib import Path

from .._authoring import folders, rewriting, target
from .._authoring.stack import Stack
from .._base.report import UsageError
from .._catalogue import entries
from .._select.settings import Settings
from .common import stdout_reserved
from .parser import Parser, add_into, completes_ids


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch remove", description="Delete patches of your own folder.")
    completes_ids(parser.add_argument("ids", nargs="+", metavar="ID"))
    add_into(parser)
    options = parser.parse_intermixed_args(argv)
    chosen = {word: _folder_of(word, options.into) for word in options.ids}
    catalogue = folders.catalogue(options.into)
    for library in filter(None, map(target.installed, {e.parent.name for e in chosen.values()})):
        with stdout_reserved():
            stack = Stack(library, catalogue, with_disabled=True)
        going = [each for each in stack.records if each.entry.id in chosen]
        for record, why in stack.broken_without(going).items():
            raise UsageError(
                f"{record.entry.id} builds on it, and would fail: {why}. Remove both, or edit that"
                " one first"
            )
    rewriting.rewrite(catalogue, {}, list(chosen.values()))
    settings = Settings()
    for name, folder in chosen.items():
        print(f"Removed {folder}.")
        for names in (*settings.enable, *settings.disable):
            if names.spell_out(name):
                print(f"{names.origin} still names it.")
    if advice := folders.advice(catalogue):
        print(advice)
    if settings.lock:
        print("A lock is in force: run `autopatch lock` again.")
    return 0


def _folder_of(word: str, into: str | None) -> Path:
    library, _, name = word.partition(".")
    if not (library.isidentifier() and name.replace("-", "_").isidentifier()):
        raise UsageError(f"{word!r} is not an id, such as jax.my_fix")
    is_built_in = any(e.is_built_in and e.id == word for e in entries.entries(library))
    catalogue = folders.only_catalogue() if is_built_in and not into else folders.catalogue(into)
    if catalogue and (catalogue / library / name / "patch.py").is_file():
        return catalogue / library / name
    if is_built_in:
        raise UsageError(f"{word} is built in; add it to `disable` in autopatch.toml")
    raise UsageError(f"{catalogue} has no patch {word}")
