"""What became of one patch in this process."""

from __future__ import annotations

from .._base.module_files import source_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from .._catalogue.entries import Entry
    from .._patch.declaration import Declaration
    from .._patch.patch import Changer, Hook
    from .installed import Copy


class Record:
    declaration: Declaration | None = None
    patch: Changer | None = None  # None unless its file was run
    version: str | None = None
    state = "pending"
    reason = ""
    strict = False
    # Fixed at selection: neither a probe, an anchor nor a failure changes the digest.
    selected = False
    probing = False
    is_forced = False  # to apply where a probe cannot tell
    awaits_opt_in = False
    chosen_by = ""  # the end of a reason, naming the list that turned it on
    is_barred = False  # by the lock
    # What keeps it from counting as in force, though its other hooks may run.
    doubt = ""
    # Of a patch with edits. `is_idle`: its anchors say that it has nothing to do here.
    edit_modules: Sequence[str] = ()  # every module that it may edit, alternatives included
    _edit_files: dict[str, str | None] | None = None
    anchors_are_checked = False
    is_idle = False
    is_withdrawn = False  # from the plan of edits
    loaded_too_early: Collection[str] = ()

    def __init__(self, entry: Entry, copy: Copy | None) -> None:
        self.entry = entry
        self.copy = copy
        # For each hook whose module has loaded: did it run, or did the probe refuse?
        self.outcomes: dict[Hook, bool] = {}
        # For each module that it edits: has it run?
        self.edited: dict[str, bool] = {}

    @property
    def is_armed(self) -> bool:
        return self.selected and not self.is_idle and self.state not in ("failed", "disabled")

    @property
    def meter(self) -> Any:
        """None unless `autopatch impact` counts its calls."""
        return self.patch and self.patch._journal.meter

    @property
    def is_only_observed(self) -> bool:
        return bool(self.meter and not self.meter.fixes)

    @property
    def hooks(self) -> list[Hook]:
        return list(self.patch._hooks) if self.patch else []

    def take(self, patch: Changer) -> None:
        self.patch = patch
        if patch._edits:
            self.edit_modules = list({name: 0 for edit in patch._edits for name in edit.modules})

    def edit_files(self) -> dict[str, str | None]:
        """The path of each module that it may edit, or None where there is no such file."""
        if self._edit_files is None:
            roots = {self.entry.library: self.copy.roots} if self.copy else {}
            self._edit_files = {
                name: source_file(name, roots.get(name.partition(".")[0]))
                for name in self.edit_modules
            }
        return self._edit_files

    def waiting_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook not in self.outcomes]

    def settle(self, state: str, reason: str) -> Record:
        self.state = state
        self.reason = reason
        return self
