"""`autopatch check`: the known bugs of the versions that a file pins. Nothing is installed."""

from __future__ import annotations

from collections import defaultdict

from .._audit.audit import Audit, Finding
from .._audit.model import PinError
from .._audit.reader import read_project
from .._base.usage import Parser, UsageError
from .._catalogue import described
from .._catalogue import entries as catalogue
from .common import declared, print_json, releases


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="autopatch check",
        description="List the known bugs of the versions that a file pins. Exits 1 if it has any.",
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a requirements file, uv.lock, poetry.lock, pylock.toml or pyproject.toml",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args(argv)
    try:
        project = read_project(options.file)
    except PinError as error:
        raise UsageError(str(error)) from error

    patches = []
    for entry in catalogue.all_entries():
        if patch := declared(entry):
            patches.append((entry, patch))
        else:
            project.skip(entry.file, entry.id, "the fields of this patch can't be read")
    audit = Audit(project, patches)
    (_print_json if options.json else _print_text)(audit, project.skipped)
    return 1 if audit.findings else 0


def _print_json(audit: Audit, skipped: list[str]) -> None:
    print_json(
        findings=[
            {
                "id": entry.id,
                "library": entry.library,
                "version": version,
                "kind": patch.kind,
                "title": described.title(entry),
                "opt_in": patch.opt_in,
                "nearest": nearest._asdict(),
            }
            for entry, patch, version, nearest in audit.findings
        ],
        unpinned=sorted(audit.unpinned),
        untested=sorted(audit.untested),
        undecided=[
            {"id": entry.id, "library": entry.library, "version": version, "reason": reason}
            for entry, version, reason in audit.doubts
        ],
        skipped=skipped,
    )


def _print_text(audit: Audit, skipped: list[str]) -> None:
    findings = defaultdict(list)
    for finding in audit.findings:
        findings[finding.entry.library, finding.version].append(finding)
    doubts: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry, version, reason in audit.doubts:
        doubts[entry.library, version][reason].append(entry.id)

    for library, versions in audit.pinned.items():
        for version in versions:
            found, undecided = findings[library, version], doubts[library, version]
            count = f"{len(found) or 'no'} known bug{'s' * (len(found) != 1)}"
            print(f"{library} {version}: {'undecided' if undecided and not found else count}")
            for finding in found:
                _print_finding(finding)
            for reason, ids in undecided.items():
                which = ", ".join(ids) if len(ids) <= 3 else f"{len(ids)} patches"
                print(f"  no verdict on {which}: {reason}")
    for library, mentions in sorted(audit.unpinned.items()):
        places = ", ".join(dict.fromkeys(mention.place for mention in mentions))
        print(f"{library}: unpinned, so not checked ({places or 'the file does not name it'})")
    for line in skipped:
        print(f"skipped {line}")
    if audit.unnamed:
        print(f"not named in the file: {', '.join(audit.unnamed)}")


def _print_finding(finding: Finding) -> None:
    entry, patch, _, nearest = finding
    print(f"  {entry.id} ({patch.kind}{'; its patch is opt-in' if patch.opt_in else ''})")
    if title := described.title(entry):
        print(f"      {title}")
    known = [f"{release} ({side})" for side, release in nearest._asdict().items() if release]
    if known:
        print(f"      nearest release without it: {', '.join(known)}")
    else:
        print(f"      no release without it is on record; it affects {releases(patch)}")
