"""`autopatch list`: every patch in the catalogue."""

from __future__ import annotations

from .._base.usage import Parser
from .._catalogue import described
from .._catalogue import entries as catalogue
from .common import declared, print_json, releases


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch list", description="List every patch in the catalogue.")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args(argv)

    patches = [(entry, declared(entry)) for entry in catalogue.all_entries()]
    if options.json:
        print_json(
            patches=[
                {
                    "id": entry.id,
                    "library": entry.library,
                    "kind": patch and patch.kind,
                    "title": described.title(entry),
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
        print(f"{entry.id} ({facts})")
        if title := described.title(entry):
            print(f"    {title}")
    return 0
