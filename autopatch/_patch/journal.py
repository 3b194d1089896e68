"""What one patch has changed in this process, and how to take it back."""

from __future__ import annotations

from .._base.report import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Journal:
    def __init__(self) -> None:
        self.patch_id = ""  # The catalogue names a patch after its folder.
        self.steps: list[Callable[[], object]] = []
        # The hook that runs now, and a mark of this one run of it.
        self.run: tuple[object, object] = (None, None)
        # Whether a copy of something that it changed would outlive a rollback.
        self.leaves_copies = False
        # The engine listens: for a hook that another hook declares, for a change that a later
        # patch hides, and, under `autopatch impact`, for everything that can be counted.
        self.on_new_hook: Callable[[Any], None] | None = None
        self.on_hidden: Callable[[str], None] | None = None
        self.meter: Any = None

    def undo(self) -> list[str]:
        """Undo every change, newest first, and describe the steps that raised."""
        problems: list[str] = []
        while True:
            try:
                step = self.steps.pop()
            except IndexError:  # Not tested beforehand: two threads may be undoing.
                return problems
            try:
                step()
            except Exception as error:
                problems.append(describe(error))
