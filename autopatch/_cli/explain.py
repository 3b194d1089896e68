"""`autopatch explain`: one patch's story, its releases, and its state here."""

from __future__ import annotations

import contextlib

from .._base.disk import decode
from .._base.report import UsageError
from .._catalogue import described, patch_files
from .._catalogue import entries as catalogue
from .._catalogue.entries import Entry
from .._edit.diff import render
from .._edit.source import Draft
from .._inspect import survey
from .._patch.patch import DiffFile, Edit
from .._runtime import plans
from .._select import names
from .._select.record import Record
from .._select.settings import Settings, normalize
from .common import declared, releases, stdout_reserved
from .parser import Parser, completes_ids


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch explain", description="Describe one patch.")
    completes_ids(parser.add_argument("id", metavar="ID", help="as `autopatch list` shows it"))
    entry = _find(parser.parse_args(argv).id)

    with stdout_reserved():
        records = survey.selection_of(entry.library).records
    record = next(record for record in records if record.entry.id == entry.id)
    patch = entry.completed(record.declaration) if record.declaration else declared(entry)
    facts: list[tuple[str, str | None]] = []
    if patch:
        facts += [
            ("Kind", patch.kind),
            ("Affects", f"{patch.distribution or entry.library} {releases(patch)}"),
            ("Tested", patch.tested and f"up to {patch.tested}"),
            ("Upstream", patch.upstream),
        ]
    reason, message = survey.outlook(record, [each for each in records if each.selected])
    hooks = [f"{hook.when} {hook}" for hook in record.hooks] or described.hooks(entry.text)
    facts += [
        ("Here", f"{reason.state}: {message}"),
        *(("Touches", touch) for touch in hooks + described.changes(entry.text)),
        ("Turn on", f"AUTOPATCH_ENABLE={entry.id}" if patch and patch.opt_in else None),
        ("Turn off", f"AUTOPATCH_DISABLE={entry.id}"),
        ("Source", entry.file),
        *(("Replaces", folder) for folder in entry.overrides),
        *(("Reproducer", path) for path in entry.reproducers()),
    ]
    print(f"{entry.id}\n\n{described.docstring(entry.text) or '(no description)'}\n")
    previous = None
    for label, text in facts:
        if text:
            print(f"{'' if label == previous else label + ':':<12}{text}")
            previous = label
    if edits := _edits(record):
        print(f"\n{edits}", end="")
    return 0


def _edits(record: Record) -> str:
    """As a diff of the installed source, or else as the patch words them."""
    if record.patch is None and not Settings().lock:
        with stdout_reserved(), contextlib.suppress(Exception, SystemExit):  # `Here` says why.
            record.patch = patch_files.run(record.entry)
    if not (record.patch and record.patch._edits):
        return ""
    draft = Draft(record.entry.library, record.copy.roots if record.copy else [])
    if plans.draft_patch(record, draft) is None:
        return render(draft)
    return "".join(map(_as_written, record.patch._edits))


def _as_written(edit: Edit | DiffFile) -> str:
    if isinstance(edit, DiffFile):
        return decode(edit.data)
    return "".join(
        f"@@ {each.place} @@\n{_signed('-', each.old)}{_signed('+', each.new)}"
        for each in edit.forms
    )


def _signed(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


def _find(word: str) -> Entry:
    entries = catalogue.all_entries()
    for entry in entries:
        if normalize(entry.id) == normalize(word):
            return entry
    if any(normalize(entry.library) == normalize(word) for entry in entries):
        raise UsageError(f"{word} is a library; `autopatch list` shows the ids of its patches")
    raise UsageError(f"no patch has the id {word!r}{names.suggestion(word, entries)}")
