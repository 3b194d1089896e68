"""Which patches one copy of a library needs, by its version, the settings and the lock."""

from __future__ import annotations

from .._base import versions
from .._base.report import describe, first_few
from .._catalogue import entries, patch_files
from . import record as reasons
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
in_force: dict[str, Selection] = {}  # by library, for those that this process has imported


def active_records() -> list[Record]:
    """By patch id, so that the lowest is innermost."""
    records: list[Record] = []
    for _, selection in sorted(in_force.copy().items()):
        records += selection.active
    return records


class Selection:
    """A record for each patch. Nothing is applied yet. `copy` is None where none is installed."""

    def __init__(
        self, library: str, copy: Copy | None, settings: Settings, found: list[Entry] | None = None
    ) -> None:
        self.library, self.copy, self.settings = library, copy, settings
        self.lock_mismatches: list[str] = []
        found = entries.entries(library, settings.sources) if found is None else found
        if settings.lock is None:
            self.records = [self._decide(self.decide_by_text(entry)) for entry in found]
        else:
            self.records = self._decide_under_lock(settings.lock, found)
        # These wait for modules. The engine adds a record for the hooks of `library.py`.
        self.active = [record for record in self.records if record.basis]

    def describe_mismatches(self) -> str:
        return f"lock mismatch: {first_few(self.lock_mismatches, '; ')}"

    def decide_by_text(self, entry: Entry) -> Record:
        """Without running the file. The record stays `pending` if the file has to run."""
        record = Record(entry, self.copy, self.settings)
        if self.copy is None:
            return record.decide(reasons.NOT_INSTALLED)
        if declaration := entry.declaration(prereleases=False):
            return self._judge(record, declaration)
        # A broken file is not even loaded, so that a user can silence it.
        origin = self.settings.disables(entry.id, None)
        return record.decide(reasons.TURNED_OFF, origin) if origin else record

    def _decide(self, record: Record) -> Record:
        if record.reason.state != "pending":
            return record
        entry = record.entry
        try:
            patch = record.patch = patch_files.run(entry)
            has_probe = bool(patch._probe or patch._edits)
            if not (record.declaration and record.declaration.has_probe == has_probe):
                self._judge(record, entry.completed(patch._declared.replace(has_probe=has_probe)))
        except (Exception, SystemExit) as error:
            return record.decide(reasons.DOES_NOT_LOAD, describe(error))
        if record.basis and _does_nothing(patch) and TEMPLATE_SIGN.encode() in entry.text:
            record.decide(reasons.TEMPLATE)
        return record

    def _judge(self, record: Record, patch: Declaration) -> Record:
        copy, entry, settings = self.copy, record.entry, self.settings
        assert copy
        record.declaration = patch
        if settings.disable and (origin := settings.disables(entry.id, patch.kind)):
            return record.decide(reasons.TURNED_OFF, origin)
        distribution = patch.distribution or entry.library
        text = record.version = copy.version(distribution)
        version = versions.parse(text)
        if text is None and copy.is_namespace:
            return record.decide(reasons.ONLY_A_FOLDER)
        if version and not version.is_final:
            patch = record.declaration = entry.completed(patch)

        doubt = why_version_cannot_tell(patch, version, distribution)
        if doubt is None and not patch.is_affected(version):
            return record.decide(reasons.OTHER_VERSION)
        is_named = bool(doubt) and patch.names(version)
        for name, wanted in patch.requires.items():
            other = copy.neighbour_version(name)
            if other is UNKNOWN or (other is None and patch.has_probe and not patch.trust_version):
                doubt, is_named = f"no metadata gives one version of {name}", False
            elif not patch.is_met(name, versions.parse(other)):
                found = f"{name} {wanted}; {name} is {other or 'not installed'}"
                return record.decide(reasons.OTHER_NEIGHBOUR, found)

        forced_by = doubt and settings.forces(entry.id)
        if doubt and not (patch.has_probe or is_named or forced_by):
            return record.decide(reasons.NO_PROBE, doubt)
        if patch.opt_in:
            record.enabled_by = settings.enables(entry.id, patch.kind) or ""
            if not record.enabled_by:
                return record.decide(reasons.OPT_IN)
        if doubt and patch.has_probe:
            is_forced = overrules_doubt(patch, bool(forced_by), is_named)
            return record.decide(reasons.AWAITS_PROBE, doubt, "forced" if is_forced else "probe")
        if doubt and not is_named:
            return record.decide(reasons.FORCED, f"{doubt}, but {forced_by}", "version")
        return record.decide(reasons.AFFECTED, "", "version")

    def _decide_under_lock(self, path: str, found: list[Entry]) -> list[Record]:
        """A patch file that the lock does not cover is never run."""
        from .._catalogue import hashes, lockfile

        records, mismatches = [self.decide_by_text(entry) for entry in found], self.lock_mismatches
        try:
            lock = lockfile.read(path)
        except lockfile.LockError as error:
            mismatches += [f"{error}, so no patch is applied"] * bool(found)
            pending = [record for record in records if record.state == "pending"]
            for record in pending:
                record.decide(reasons.NOT_LOCKED, mismatches[0])
            return records

        prefix = f"{self.library}."
        locked = {name: line for name, line in lock.patches.items() if name.startswith(prefix)}
        contents = hashes.content_hashes((each for each in found if each.id in locked), lock.format)
        for record in records:
            name = record.entry.id
            is_off = record.state == "absent" or record.reason is reasons.TURNED_OFF
            if name in locked and locked[name][1] == contents[name]:
                self._decide(record)
            elif record.state == "pending" or (name in locked and not is_off):
                change = "has changed since it was locked" if name in locked else "is not locked"
                record.decide(reasons.NOT_LOCKED, f"it {change} in {path}")
                mismatches.append(f"{name} {change}, and is not applied")
            is_judged = record.declaration and record.reason is not reasons.NOT_LOCKED
            if name in locked and (self.copy is None or (is_judged and not is_off)):
                now = (record.version or lockfile.NO_VERSION) if self.copy else "not installed"
                moved = f"{self.library} was {locked[name][0]} when it was locked, and is {now}"
                if locked[name][0] != now and moved not in mismatches:
                    mismatches.append(moved)
        mismatches += [f"{name} is locked, but is gone" for name in locked if name not in contents]
        return records


def overrules_doubt(patch: Declaration, is_forced: bool, is_named: bool) -> bool:
    """Whether to apply the patch where its probe cannot tell, as one without a probe would be."""
    return is_forced or (is_named and patch.trust_version)


def why_version_cannot_tell(
    patch: Declaration, version: versions.Version | None, distribution: str
) -> str | None:
    """None where `affects` settles the matter."""
    if version is None:
        return f"no metadata gives one version of {distribution} for this copy"
    if not patch.trust_version:
        return f"builds of {distribution} can report another release's number"
    if not version.is_final:
        return f"{version.text} is a dev build or a pre-release"
    if patch.last_tested and version.key > patch.last_tested.key:
        return f"{version.text} is newer than the last tested release, {patch.tested}"
    return None


def _does_nothing(patch: Patch) -> bool:
    """Whether it has just one hook, which uses no name."""
    code = getattr(patch._hooks[0].function, "__code__", None) if len(patch._hooks) == 1 else None
    return bool(code and not code.co_names and not patch._edits)
