"""What became of one patch in this process."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._catalogue.entries import Entry
    from .._patch.patch import Hook, Patch
    from .installed import Copy


class Record:
    def __init__(self, entry: Entry, copy: Copy | None) -> None:
        self.entry = entry
        self.copy = copy
        self.patch: Patch | None = None  # None unless its file was run
        self.version: str | None = None
        self.state = "pending"
        self.reason = ""
        # Fixed at selection: neither a probe nor a failure changes the digest.
        self.selected = False
        self.probing = False
        self.awaits_opt_in = False
        self.is_barred = False  # by the lock
        # For each hook whose module has loaded: did it run, or did the probe refuse?
        self.outcomes: dict[Hook, bool] = {}

    @property
    def is_armed(self) -> bool:
        return self.selected and self.state not in ("failed", "disabled")

    @property
    def hooks(self) -> list[Hook]:
        return list(self.patch._hooks) if self.patch else []

    def waiting_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook not in self.outcomes]

    def settle(self, state: str, reason: str) -> Record:
        self.state = state
        self.reason = reason
        return self
