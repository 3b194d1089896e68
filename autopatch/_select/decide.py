"""Which patches a copy of a library needs, by version, settings and lock."""

from __future__ import annotations

from .._base import versions as _versions
from .._base.report import describe
from .._catalogue import entries as _catalogue
from .record import Record
from .settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._catalogue.entries import Entry
    from .._patch.patch import Patch
    from .installed import Copy


class Selection:
    """The decisions on all the patches of one library. Nothing is applied yet."""

    def __init__(self, library: str, copy: Copy | None, records: list[Record]) -> None:
        self.library = library
        self.copy = copy
        self.records = records
        self.lock_mismatches: list[str] = []


def select(library: str, copy: Copy | None, lock: str | None) -> Selection:
    """`copy` is None for a library that is not installed. `lock` is the lock file's path."""
    settings = Settings()
    entries = _catalogue.entries(library)
    if lock is not None:
        from .locked import select_under_lock

        return select_under_lock(library, copy, entries, settings, lock)
    return Selection(library, copy, [decide(entry, copy, settings) for entry in entries])


def decide(entry: Entry, copy: Copy | None, settings: Settings) -> Record:
    record = Record(entry, copy)
    if copy is None:
        return record.settle("absent", f"{entry.library} is not installed")
    if settings.disable.match(entry.id):
        # Not even loaded: this is how a user silences a broken patch.
        return record.settle("disabled", "AUTOPATCH_DISABLE names it")
    try:
        record.patch = entry.load()
    except (Exception, SystemExit) as error:
        return record.settle("failed", f"{entry.file} does not load: {describe(error)}")
    judge(record, record.patch, copy, settings)
    if not record.selected:
        record.patch._undo()
    return record


def judge(record: Record, patch: Patch, copy: Copy, settings: Settings) -> Record:
    library = record.entry.library
    distribution = patch.distribution or library
    version = record.version = copy.version(distribution)
    if version is None and copy.is_namespace:
        return record.settle("absent", f"{library} is only a folder of that name")
    for name in patch.requires:
        other = copy.neighbour_version(name)
        if other is None and patch._probe and not patch.trust_version:
            continue  # A fork may provide it under another name, as FlagTree does triton.
        if not requirement_is_met(patch, name, other):
            found = f"{name} is {other}" if other else f"{name} is not installed"
            return record.settle("unaffected", f"it needs {name} {patch.requires[name]}; {found}")

    doubt = why_version_cannot_tell(patch, version, distribution)
    if doubt is None:
        reason = f"{library} {version} has the bug"
        if not is_affected(patch, version):
            return record.settle("unaffected", f"{library} {version} does not have the bug")
    elif patch._probe:
        record.probing = True
        reason = f"{doubt}, so its probe decides"
    elif is_named(patch, version):
        reason = f"{library} {version} has the bug"
    elif settings.enable.spell_out(patch.id):
        reason = f"{doubt}, but AUTOPATCH_ENABLE forces it"
    else:
        return record.settle("untested", f"{doubt}, and the patch has no probe")

    if patch.opt_in and not settings.enable.match(patch.id):
        record.awaits_opt_in = True
        return record.settle("disabled", f"opt-in: set AUTOPATCH_ENABLE={patch.id}")
    record.selected = True
    return record.settle("pending", reason)


def why_version_cannot_tell(patch: Patch, text: str | None, distribution: str) -> str | None:
    """None where `affects` settles the matter."""
    version = _versions.parse(text)
    if version is None:
        return f"no metadata gives one version of {distribution} for this copy"
    if not patch.trust_version:
        return f"builds of {distribution} can report another release's number"
    if not version.is_final:
        return f"{text} is a dev build or a pre-release"
    if patch._tested and version.key > patch._tested.key:
        return f"{text} is newer than the last tested release, {patch.tested}"
    return None


def is_affected(patch: Patch, text: str | None) -> bool:
    """Whether `affects` covers a final release, or names any other version."""
    version = _versions.parse(text)
    if version is None or not version.is_final:
        return is_named(patch, text)
    return any(specifier.admits(version) for specifier in patch._affects)


def is_named(patch: Patch, text: str | None) -> bool:
    version = _versions.parse(text)
    return version is not None and any(specifier.names(version) for specifier in patch._affects)


def requirement_is_met(patch: Patch, distribution: str, text: str | None) -> bool:
    """A dev build of the other distribution counts as the release that it leads to."""
    version = _versions.parse(text)
    return version is not None and any(
        specifier.names(version) or specifier.admits(version.as_release())
        for specifier in patch._requires[distribution]
    )
