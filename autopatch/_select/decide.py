"""Whether one copy of a library needs one patch, by version and settings."""

from __future__ import annotations

from .._base import versions
from .._base.report import describe
from .._catalogue import declared, patch_files
from .installed import UNKNOWN
from .record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._catalogue.entries import Entry
    from .._patch.declaration import Declaration
    from .._patch.patch import Patch
    from .installed import Copy
    from .settings import Settings

TEMPLATE_SIGN = "Paste the monkeypatch here"


def decide(entry: Entry, copy: Copy | None, settings: Settings) -> Record:
    """The file runs only if its text says that it is selected, or cannot tell."""
    if idle := decide_unread(entry, copy, settings):
        return idle
    assert copy
    record = Record(entry, copy)
    record.strict = settings.strict
    try:
        patch = patch_files.run(entry)
        record.take(patch)
        judge(record, patch._declaration(), settings)
    except (Exception, SystemExit) as error:
        return record.settle("failed", f"{entry.file} does not load: {describe(error)}")
    if record.selected and _is_template(entry, patch):
        record.selected = False
        record.settle("disabled", "it is still the template of `autopatch new`")
    if not record.selected:
        patch._undo()
    return record


def decide_unread(entry: Entry, copy: Copy | None, settings: Settings) -> Record | None:
    """The record of a patch whose text alone shows that it is not selected."""
    record = Record(entry, copy)
    if copy is None:
        return record.settle("absent", f"{entry.library} is not installed")
    if declaration := declared.read(entry.text):
        return None if judge(record, declaration, settings).selected else record
    # Not even loaded: this is how a user silences a broken patch.
    origin = settings.disables(entry.id, None)
    return record.settle("disabled", f"{origin} names it") if origin else None


def judge(record: Record, patch: Declaration, settings: Settings) -> Record:
    record.declaration = patch
    copy, library, patch_id = record.copy, record.entry.library, record.entry.id
    assert copy
    if origin := settings.disables(patch_id, patch.kind):
        return record.settle("disabled", f"{origin} names it")
    distribution = patch.distribution or library
    text = record.version = copy.version(distribution)
    version = versions.parse(text)
    if text is None and copy.is_namespace:
        return record.settle("absent", f"{library} is only a folder of that name")
    patch = record.declaration = record.entry.completed(patch)

    doubt = why_version_cannot_tell(patch, text, distribution)
    if doubt is None and not patch.is_affected(version):
        return record.settle("unaffected", f"{library} {text} does not have the bug")
    is_named = bool(doubt) and patch.names(version)
    for name, wanted in patch.requires.items():
        other = copy.neighbour_version(name)
        if other is UNKNOWN or (other is None and patch.has_probe and not patch.trust_version):
            doubt, is_named = f"no metadata gives one version of {name}", False
        elif not patch.is_met(name, versions.parse(other)):
            found = f"{name} is {other}" if other else f"{name} is not installed"
            return record.settle("unaffected", f"it needs {name} {wanted}; {found}")

    reason = f"{library} {text} has the bug"
    if doubt:
        forced_by = settings.forces(patch_id)
        if patch.has_probe:
            record.probing = True
            record.is_forced = _is_forced(patch, forced_by, is_named)
            reason = f"{doubt}, so its probe decides"
        elif forced_by and not is_named:
            reason = f"{doubt}, but {forced_by} forces it"
        elif not is_named:
            return record.settle("untested", f"{doubt}, and the patch has no probe")

    if patch.opt_in:
        if not (origin := settings.enables(patch_id, patch.kind)):
            record.awaits_opt_in = True
            return record.settle("disabled", f"opt-in: set AUTOPATCH_ENABLE={patch_id}")
        record.chosen_by = f", and {origin} names it"
    record.selected = True
    return record.settle("pending", reason + record.chosen_by)


def _is_forced(patch: Declaration, forced_by: str | None, is_named: bool) -> bool:
    """Where its probe cannot tell, a patch is treated as if it had none."""
    return bool(forced_by or (is_named and patch.trust_version))


def why_version_cannot_tell(patch: Declaration, text: str | None, distribution: str) -> str | None:
    """None where `affects` settles the matter."""
    version = versions.parse(text)
    if version is None:
        return f"no metadata gives one version of {distribution} for this copy"
    if not patch.trust_version:
        return f"builds of {distribution} can report another release's number"
    if not version.is_final:
        return f"{text} is a dev build or a pre-release"
    if patch.last_tested and version.key > patch.last_tested.key:
        return f"{text} is newer than the last tested release, {patch.tested}"
    return None


def _is_template(entry: Entry, patch: Patch) -> bool:
    """Its one hook still has the template's docstring, and uses no name."""
    if TEMPLATE_SIGN.encode() not in entry.text or patch._edits or len(patch._hooks) != 1:
        return False
    code = getattr(patch._hooks[0].function, "__code__", None)
    return code is not None and not code.co_names
