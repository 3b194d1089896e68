"""What one patch waits for and has changed in this process, and how to take it back."""

from __future__ import annotations

from .._base import disk
from .._base.report import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any


class Hook:
    """`when` is "after", "after_file" or "around". `targets` are names of one module."""

    def __init__(
        self, when: str, targets: tuple[str, ...], function: Callable[..., Any], optional: bool
    ) -> None:
        self.when, self.targets, self.function, self.optional = when, targets, function, optional
        self.file_suffixes: tuple[str, ...] = ()
        if when == "after_file":
            self.file_suffixes = tuple(disk.absolute(f"/{path.lstrip('/')}") for path in targets)

    def __str__(self) -> str:
        return " or ".join(self.targets)


class Journal:
    """Everything that a patch does passes through its journal.

    Under `autopatch impact` a subclass takes its place, and overrides the methods below `undo`.
    """

    fixes = True  # False under `impact --observe`
    cache_salt = ""

    def __init__(self) -> None:
        self.patch_id = ""
        self.steps: list[Callable[[], object]] = []
        self.sets: list[Any] = []  # Other modules may have copied these values.
        self.run: tuple[object, object] = (None, None)  # the running hook, and a token of this run
        # The engine listens for a hook that another hook declares, and for a change that is hidden.
        self.on_new_hook: Callable[[Hook], None] | None = None
        self.on_hidden: Callable[[str], None] | None = None

    def undo(self) -> list[str]:
        """Undo every change, newest first, and describe what could not be undone."""
        problems: list[str] = []
        while True:
            try:
                step = self.steps.pop()
            except IndexError:  # The list is not tested beforehand: two threads may be undoing.
                break
            try:
                step()
            except Exception as error:
                problems.append(f"undoing it raised {describe(error)}")
        sets, self.sets = self.sets, []
        return problems + [copy for change in sets for copy in change.copies()]

    def note_set(self, change: Any, below: object) -> None:
        self.sets.append(change)

    def note_undo(self, callback: Callable[[], object]) -> None:
        self.steps.append(callback)

    def note_state(self) -> None:
        """The patch's record has changed."""

    def layer_for(self, layer: Any) -> Any:
        return layer

    def watch(self, owner: Any, name: str, guard: Callable[..., object] | None) -> None:
        """Only `impact` counts."""

    def code_for(self, source: Callable[[], Any]) -> tuple[CodeType, dict[str, Any]] | None:
        """Other code for an edited module than its text compiles to, with the globals it needs."""
        return None

    def hook_function(self, hook: Hook) -> Callable[..., Any]:
        return hook.function
