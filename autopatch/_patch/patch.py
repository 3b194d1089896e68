"""`Patch`: what a patch file declares, and the helpers with which it changes a library."""

from __future__ import annotations

import os

from .._base.report import describe
from .._base.versions import Specifier, version_of
from . import changes as _changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

KINDS = ("wrong-result", "crash", "compat")


class Hook:
    """A function that waits for a module. `targets` are alternative names of that module."""

    def __init__(self, when: str, targets: tuple[str, ...], function: Callable[..., Any]) -> None:
        self.when = when  # "after", "after_file" or "around"
        self.targets = targets
        self.function = function
        self.file_suffixes = tuple(
            os.sep + os.path.normpath(path).lstrip(os.sep)
            for path in (targets if when == "after_file" else ())
        )

    def __str__(self) -> str:
        return " or ".join(self.targets)


class Patch:
    """One fix for one bug. Its hooks run only where the installed version needs them.

    `affects` is a PEP 440 specifier or a list of them, and `tested` the newest release that was
    measured. `requires` limits the patch to releases of other distributions.
    """

    __module__ = "autopatch"

    def __init__(
        self,
        *,
        kind: str,
        affects: str | Sequence[str],
        tested: str | None = None,
        upstream: str | None = None,
        distribution: str | None = None,
        requires: Mapping[str, str | Sequence[str]] | None = None,
        opt_in: bool = False,
        trust_version: bool = True,
    ) -> None:
        if kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
        self.kind = kind
        self.affects = [affects] if isinstance(affects, str) else list(affects)
        self.tested = tested
        self.upstream = upstream or None
        self.distribution = distribution
        self.requires = dict(requires or {})
        self.opt_in = opt_in
        self.trust_version = trust_version
        self.id = ""  # The catalogue names a patch after its folder.

        self._affects = _specifiers(self.affects)
        self._tested = None if tested is None else version_of(tested)
        self._requires = {name: _specifiers(text) for name, text in self.requires.items()}
        self._hooks: list[Hook] = []
        self._probe: Callable[[Any], object] | None = None
        self._undo_steps: list[Callable[[], object]] = []
        self._on_new_hook: Callable[[Hook], None] | None = None

    def after(self, name: str, *alternatives: str) -> Callable[[Function], Function]:
        """Run `function(module)` each time the module ends, before its importer sees it."""
        return self._hook("after", (name, *alternatives))

    def after_file(self, path: str, *alternatives: str) -> Callable[[Function], Function]:
        """Like `after`, for a file inside the library whose path ends with these components."""
        return self._hook("after_file", (path, *alternatives))

    def around(self, name: str, *alternatives: str) -> Callable[[Function], Function]:
        """Run `function(module, run)` in place of the module's body, which `run()` executes."""
        return self._hook("around", (name, *alternatives))

    def probe(self, function: Function) -> Function:
        """Mark `function(module) -> bool`, which looks for the fault where no version can tell."""
        self._probe = function
        return function

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Set or add an attribute."""
        self.on_undo(_changes.put(_changes.Slot, self.id, owner, name, value).undo)

    def set_item(self, table: Any, key: Any, value: Any) -> None:
        """Set or add an entry of a table."""
        self.on_undo(_changes.put(_changes.ItemSlot, self.id, table, key, value).undo)

    def wrap(self, owner: Any, name: str) -> Callable[[Function], Function]:
        """Send calls of `owner.name` through `function(original, *args, **kwargs)`."""

        def decorate(replacement: Function) -> Function:
            if change := _changes.wrap(self.id, owner, name, replacement):
                self.on_undo(change.undo)
            return replacement

        return decorate

    def original(self, owner: Any, name: str) -> Any:
        """`owner.name` beneath every patch, for a probe. Of a descriptor, its function."""
        return _changes.original(owner, name)

    def on_undo(self, callback: Function) -> Function:
        """Call `callback()` if the patch is rolled back."""
        self._undo_steps.append(callback)
        return callback

    def _hook(self, when: str, targets: tuple[str, ...]) -> Callable[[Function], Function]:
        if not all(target and isinstance(target, str) for target in targets):
            raise TypeError(f"{when}() takes names as strings, as in @patch.{when}('...')")

        def register(function: Function) -> Function:
            hook = Hook(when, targets, function)
            self._hooks.append(hook)
            if self._on_new_hook:
                self._on_new_hook(hook)
            return function

        return register

    def _undo(self) -> list[str]:
        """Undo every change, newest first, and describe the steps that raised."""
        problems: list[str] = []
        while True:
            try:
                step = self._undo_steps.pop()
            except IndexError:  # Not tested beforehand: two threads may be undoing.
                return problems
            try:
                step()
            except Exception as error:
                problems.append(describe(error))


def _specifiers(texts: str | Sequence[str]) -> list[Specifier]:
    return [Specifier(text) for text in ([texts] if isinstance(texts, str) else texts)]
