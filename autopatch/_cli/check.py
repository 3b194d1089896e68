"""`autopatch check`: the known bugs of the versions that a project pins. Nothing is installed."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from .._audit.audit import Audit, Finding, Subject
from .._audit.libraries import Libraries
from .._audit.model import Project
from .._audit.targets import read_targets
from .._base.modules import find_library
from .._base.report import UsageError
from .._catalogue import described
from .._catalogue import entries as catalogue
from .._patch.declaration import KINDS
from .._select.settings import Names
from .common import declared, print_json, resolve
from .parser import Parser, completes_ids

_FORMATS = """Reads requirements files, pyproject.toml, setup.cfg, Pipfile, pixi.toml, hatch.toml,
environment.yml, scripts with inline metadata; the literal pins of setup.py, tox.ini, Dockerfiles
and notebooks; the locks of uv, Poetry, PDM, Pipenv, pixi and conda-lock, and pylock.toml; and the
output of pip freeze, pip list, conda list and torch.utils.collect_env."""


def _parser() -> Parser:
    parser = Parser(
        prog="autopatch check",
        description="List the known bugs of the versions that a project pins. Exits 1 if it has"
        " any, and 2 if something can't be read.",
        epilog=_FORMATS,
    )
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="a file, a folder, - for standard input, or a requirement such as jax==0.6.2"
        " (default: the current folder)",
    )
    parser.add_argument(
        "--python",
        action="append",
        default=[],
        metavar="PATH",
        help="check what is installed for this interpreter, or in this environment's folder",
    )
    ignore = parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="LIST",
        help="ids, libraries, globs and kinds that don't affect the exit status",
    )
    completes_ids(ignore)
    parser.add_argument(
        "--fail-on",
        choices=[*KINDS, "none"],
        default=KINDS[-1],
        help="exit 1 only for this kind of bug or a worse one (default: %(default)s, so any)",
    )
    parser.add_argument("--all", action="store_true", help="show every bug and note in full")
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def main(argv: list[str]) -> int:
    options = _parser().parse_intermixed_args(argv)
    ignored = Names(" ".join(options.ignore))
    resolve(ignored.words)  # A typo is refused.
    try:
        audit, lacking = _audit(options.targets, options.python)
    except ModuleNotFoundError as error:
        raise UsageError(f"{error.name} is not installed; reinstall autopatch") from error

    def is_ignored(finding: Finding) -> bool:
        return ignored.match(finding.entry.id, finding.patch.kind)

    if not audit.errors or audit.subjects or (audit.skipped and not options.json):
        if options.json:
            _print_json(audit, is_ignored)
        else:
            from .check_report import Report

            Report(audit, is_ignored, options.all).print(lacking)
    if audit.errors:
        sys.stdout.flush()
        for message in audit.errors:
            print(f"autopatch check: {' '.join(message.splitlines())}", file=sys.stderr)
        return 2
    failing = KINDS[: KINDS.index(options.fail_on) + 1] if options.fail_on in KINDS else ()
    findings = (each for subject in audit.subjects for each in subject.findings.values())
    return int(any(each.patch.kind in failing and not is_ignored(each) for each in findings))


def _audit(targets: list[str], pythons: list[str]) -> tuple[Audit, list[str | None]]:
    """Also where autopatch is yet to be installed: an interpreter, or None for the pins' own."""
    declarations = [(entry, declared(entry)) for entry in catalogue.all_entries()]
    patches = [(entry, patch) for entry, patch in declarations if patch]
    libraries = Libraries(patches)
    projects = read_targets(targets or ([] if pythons else ["."]), libraries)
    wanting = [each for each in projects if not _has_autopatch(each, libraries)]
    lacking: list[str | None] = [None] * any(each.dependencies for each in wanting)
    for path in pythons:
        from .._audit.environment import interpreter, read_environment

        projects.append(read_environment(path))
        if all(each.name != "autopatch" for each in projects[-1].dependencies):
            lacking.append(interpreter(path))
    for entry, patch in declarations:
        if not patch:
            projects[0].skip(entry.file, entry.id, "the fields of this patch can't be read")
    return Audit(projects, patches, libraries), lacking


def _has_autopatch(project: Project, libraries: Libraries) -> bool:
    """Whether it names autopatch, or its libraries are installed beside this copy."""
    names = {each.name for each in project.dependencies}
    related = {each.distribution for each in map(libraries.relation, names) if each}
    own = [libraries.import_names[name] for name in related if name in libraries.import_names]
    return "autopatch" in names or all(map(find_library, own))


def _print_json(audit: Audit, is_ignored: Callable[[Finding], bool]) -> None:
    def fields(subject: Subject, finding: Finding) -> dict[str, Any]:
        return {
            "id": finding.entry.id,
            "library": subject.library,
            "version": subject.version,
            "kind": finding.patch.kind,
            "title": described.title(finding.entry.text),
            "opt_in": finding.patch.opt_in,
            "nearest": finding.nearest._asdict(),
            "range": subject.held.is_range,
            "ignored": is_ignored(finding),
            "places": subject.places,
        }

    subjects = sorted(audit.subjects, key=lambda subject: subject.library)
    findings = [fields(each, finding) for each in subjects for finding in each.findings.values()]
    print_json(
        findings=sorted(findings, key=lambda finding: finding["id"]),
        possible=[fields(each, finding) for each in subjects for finding in each.possible.values()],
        judged=audit.judged,
        not_judged=audit.uncatalogued,
        unpinned=sorted(audit.unpinned),
        untested=sorted(audit.untested),
        undecided=[
            {"id": patch_id, "library": each.library, "version": each.version, "reason": reason}
            for each in subjects
            for patch_id, reason in each.doubts.items()
        ],
        skipped=audit.skipped,
        errors=audit.errors,
    )
