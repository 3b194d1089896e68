"""The decisions on all the patches of one library. Nothing is applied yet."""

from __future__ import annotations

from .._catalogue import entries
from .decide import decide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .installed import Copy
    from .record import Record
    from .settings import Settings


class Selection:
    """`copy` is None for a library that is not installed."""

    def __init__(self, library: str, copy: Copy | None, settings: Settings) -> None:
        self.library = library
        self.copy = copy
        self.settings = settings
        self.lock_mismatches: list[str] = []
        found = entries.entries(library)
        self.records: list[Record]
        if settings.lock is None:
            self.records = [decide(entry, copy, settings) for entry in found]
        else:
            from .locked import decide_under_lock

            self.records, self.lock_mismatches = decide_under_lock(library, copy, found, settings)
        # Those that wait for modules. The engine adds one for the hooks of `library.py`.
        self.active = [record for record in self.records if record.selected]
