"""What became of one patch in this process."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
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

    @property
    def edit_modules(self) -> list[str]:
        """Every module that it may edit, alternatives included."""
        edits = self.patch._edits if self.patch else ()
        return list(dict.fromkeys(module for edit in edits for module in edit.modules))

    def waiting_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook not in self.outcomes]

    def settle(self, state: str, reason: str) -> Record:
        self.state = state
        self.reason = reason
        return self
