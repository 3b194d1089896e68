"""`autopatch list`: every patch in the catalogue."""

from __future__ import annotations

from .._catalogue import described
from .._catalogue import entries as catalogue
from .._catalogue.entries import Entry
from .._select import names
from . import terminal
from .common import declared, print_json, releases
from .parser import Parser, completes_ids


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch list", description="List every patch in the catalogue.")
    completes_ids(
        parser.add_argument(
            "words",
            nargs="*",
            metavar="WORD",
            help="a library, a kind, a glob, or a word of the description; all must match",
        )
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_intermixed_args(argv)

    patches = [(entry, declared(entry)) for entry in _matching(options.words)]
    if options.json:
        print_json(
            patches=[
                {
                    "id": entry.id,
                    "library": entry.library,
                    "kind": patch and patch.kind,
                    "title": described.title(entry.text),
                    "affects": patch.affects if patch else [],
                    "requires": patch.requires if patch else {},
                    "tested": patch and patch.tested,
                    "opt_in": bool(patch and patch.opt_in),
                    "upstream": patch and patch.upstream,
                }
                for entry, patch in patches
            ]
        )
        return 0
    for entry, patch in patches:
        facts = "unreadable; see `autopatch explain`"
        if patch:
            facts = f"{patch.kind}{', opt-in' if patch.opt_in else ''}; {releases(patch)}"
        line = terminal.fitted(f"{entry.id} ({facts})")
        print(line.replace(f"({patch.kind}", f"({terminal.label(patch.kind)}") if patch else line)
        if title := described.title(entry.text):
            print(f"    {terminal.fitted(title, 4)}")
    if options.words and not patches:
        print(f"No patch matches {' '.join(options.words)!r}.")
    return 0


def _matching(words: list[str]) -> list[Entry]:
    everything = found = catalogue.all_entries()
    for word in words:
        if names.is_known(word, everything) and word.lower() not in (
            "1",
            "all",
            "on",
            "true",
            "yes",
        ):
            found = names.matching(word, found)
        else:
            found = [
                each
                for each in found
                if word.lower() in f"{each.id} {described.docstring(each.text)}".lower()
            ]
    return found
