"""`autopatch explain`: one patch's story, its releases, and its state here."""

from __future__ import annotations

from .._base.usage import Parser, UsageError
from .._catalogue import described
from .._catalogue import entries as catalogue
from .._catalogue.entries import Entry
from .._inspect import survey
from .._select import names
from .._select.settings import normalize
from .common import declared, releases, stdout_reserved


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch explain", description="Describe one patch.")
    parser.add_argument("id", metavar="ID", help="a patch's id, as `autopatch list` shows it")
    entry = _find(parser.parse_args(argv).id)

    with stdout_reserved():
        records = survey.selection_of(entry.library).records
    record = next(record for record in records if record.entry.id == entry.id)
    patch = record.declaration or declared(entry)
    facts: list[tuple[str, str | None]] = []
    if patch:
        facts += [
            ("Kind", patch.kind),
            ("Affects", f"{patch.distribution or entry.library} {releases(patch)}"),
            ("Tested", patch.tested and f"up to {patch.tested}"),
            ("Upstream", patch.upstream),
        ]
    hooks = [f"{hook.when} {hook}" for hook in record.hooks] or described.hooks(entry)
    facts += [
        ("Here", f"{record.state}: {survey.reason(record)}"),
        *(("Touches", touch) for touch in hooks + described.changes(entry)),
        ("Turn on", f"AUTOPATCH_ENABLE={entry.id}" if patch and patch.opt_in else None),
        ("Turn off", f"AUTOPATCH_DISABLE={entry.id}"),
        ("Source", entry.file),
        *(("Replaces", folder) for folder in entry.overrides),
        *(("Reproducer", path) for path in entry.reproducers()),
    ]
    print(f"{entry.id}\n\n{described.docstring(entry) or '(no description)'}\n")
    previous = None
    for label, text in facts:
        if text:
            print(f"{'' if label == previous else label + ':':<12}{text}")
            previous = label
    return 0


def _find(word: str) -> Entry:
    entries = catalogue.all_entries()
    for entry in entries:
        if normalize(entry.id) == normalize(word):
            return entry
    if any(normalize(entry.library) == normalize(word) for entry in entries):
        raise UsageError(f"{word} is a library; `autopatch list` shows the ids of its patches")
    raise UsageError(f"no patch has the id {word!r}{names.suggestion(word, entries)}")
