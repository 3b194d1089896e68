"""`Patch` and `Library`: what the files of a catalogue define, and how they change a library."""

from __future__ import annotations

from .._base import disk
from . import changes
from .declaration import FIELDS, Declaration
from .edits import Edit
from .journal import Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from types import ModuleType
    from typing import Any, TypeVar

    from .diffs import Diff

    Function = TypeVar("Function", bound=Callable[..., Any])
    Guard = Callable[..., object]


class Hook:
    """A function that waits for a module. `targets` are alternative names of that module."""

    def __init__(
        self, when: str, targets: tuple[str, ...], function: Callable[..., Any], optional: bool
    ) -> None:
        self.when = when  # "after", "after_file" or "around"
        self.targets = targets
        self.function = function
        self.optional = optional
        self.file_suffixes = tuple(
            disk.absolute(f"/{path.lstrip('/')}") for path in targets if when == "after_file"
        )

    def __str__(self) -> str:
        return " or ".join(self.targets)


class Changer:
    """Hooks, and the helpers with which they make changes that can be undone."""

    def __init__(self) -> None:
        self._hooks: list[Hook] = []
        self._targets: builtins.set[str] = set()  # of all hooks; "" stands for any file
        self._edits: list[Edit | Diff] = []
        self._probe: Callable[[Any], object] | None = None
        self._journal = Journal()

    @property
    def id(self) -> str:
        return self._journal.patch_id

    @id.setter
    def id(self, patch_id: str) -> None:
        self._journal.patch_id = patch_id

    def after(
        self, name: str, *alternatives: str, optional: bool = False
    ) -> Callable[[Function], Function]:
        """Run `function(module)` each time the module ends, before its importer sees it.

        `optional` marks a module that some releases lack.
        """
        return self._hook("after", (name, *alternatives), optional)

    def after_file(
        self, path: str, *alternatives: str, optional: bool = False
    ) -> Callable[[Function], Function]:
        """Like `after`, for a file inside the library whose path ends with these components."""
        return self._hook("after_file", (path, *alternatives), optional)

    def around(
        self, name: str, *alternatives: str, optional: bool = False
    ) -> Callable[[Function], Function]:
        """Run `function(module, run)` in place of the module's body, which `run()` executes."""
        return self._hook("around", (name, *alternatives), optional)

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Set or add an attribute."""
        changes.put(changes.Slot, self._journal, owner, name, value)

    def set_item(self, table: Any, key: Any, value: Any) -> None:
        """Set or add an entry of a table."""
        changes.put(changes.ItemSlot, self._journal, table, key, value)

    def wrap(
        self, owner: Any, name: str, when: Guard | None = None, *, bound: bool = False
    ) -> Callable[[Function], Function]:
        """Send calls of `owner.name` through `function(original, *args, **kwargs)`.

        With `when`, only the calls for which `when(*args, **kwargs)` is true. `bound` makes that
        cheaper, by letting both get the arguments by position and with the defaults filled in.
        """

        def decorate(replacement: Function) -> Function:
            changes.wrap(self._journal, owner, name, replacement, when, bound)
            return replacement

        return decorate

    def watch(self, owner: Any, name: str, when: Guard | None = None) -> None:
        """Under `autopatch impact`, count calls of `owner.name`, and those that meet the bug."""
        if self._journal.meter:
            self._journal.meter.watch(owner, name, when)

    def original(self, owner: Any, name: str) -> Any:
        """`owner.name` beneath every patch, for a probe. Of a descriptor, its function."""
        return changes.original(owner, name)

    def source(self, module: str | ModuleType, within: str | None = None) -> str:
        """The text on disk of a module or of a definition, less comments, docstrings and spaces.

        Raises `CannotTell` if there is none.
        """
        from .upstream import code_of

        return code_of(module, within)

    def finds(
        self,
        module: str | ModuleType,
        within: str | None = None,
        *,
        faulty: str | Sequence[str],
        fixed: str | Sequence[str] = (),
    ) -> bool:
        """A probe's answer: False on a `fixed` text, True on a `faulty` one, else `CannotTell`."""
        from .upstream import finds

        return finds(module, within, faulty, fixed)

    def on_undo(self, callback: Function) -> Function:
        """Call `callback()` if the patch is rolled back."""
        self._journal.steps.append(callback)
        self._journal.leaves_copies = True
        if self._journal.meter:
            self._journal.meter.note_unwatchable(callback)
        return callback

    def _undo(self) -> list[str]:
        return self._journal.undo()

    def _hook(
        self, when: str, targets: tuple[str, ...], optional: bool
    ) -> Callable[[Function], Function]:
        if not all(target and isinstance(target, str) for target in targets):
            raise TypeError(f"{when}() takes names as strings, as in @patch.{when}('...')")

        def register(function: Function) -> Function:
            hook = Hook(when, targets, function, optional)
            self._hooks.append(hook)
            self._targets.update([""] if hook.file_suffixes else targets)
            if self._journal.on_new_hook:
                self._journal.on_new_hook(hook)
            return function

        return register


class Patch(Changer):
    """One fix for one bug. It is applied only where the installed version needs it.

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
        super().__init__()
        self.kind = kind
        self.affects = [affects] if isinstance(affects, str) else list(affects)
        self.tested = tested
        self.upstream = upstream or None
        self.distribution = distribution
        self.requires = dict(requires or {})
        self.opt_in = opt_in
        self.trust_version = trust_version
        self._is_sealed = False  # once its file has ended
        self._declared = Declaration(**self._fields())  # Bad arguments are refused at once.
        self._declared_fields = self._fields()

    def _fields(self) -> dict[str, Any]:
        return dict(zip(FIELDS, map(vars(self).get, FIELDS), strict=True))

    def _declaration(self) -> Declaration:
        has_probe = bool(self._probe or self._edits)
        if self._fields() != self._declared_fields:  # The file has assigned to one.
            return Declaration(**self._fields(), has_probe=has_probe)
        return self._declared.probing() if has_probe else self._declared

    def probe(self, function: Function) -> Function:
        """Mark `function(module) -> bool`, which looks for the fault where no version can tell.

        It raises `CannotTell` if it sees neither the fault nor the fix.
        """
        self._probe = function
        return function

    def edit(
        self,
        module: str,
        old: str,
        new: str,
        within: str | None = None,
        *,
        fixed: str | Sequence[str] = (),
        optional: bool = False,
        names: Mapping[str, object] | None = None,
        when: Guard | None = None,
    ) -> Edit:
        """Replace `old`, which must occur once in the module or in `within`, as it is imported."""
        edit = Edit(optional).otherwise(
            module, old, new, within, fixed=fixed, names=names, when=when
        )
        self._add_edit(edit)
        return edit

    def diff(self, file_name: str) -> None:
        """Apply a unified diff that lies beside `patch.py`, as its modules are imported."""
        from .diffs import Diff

        self._add_edit(Diff(file_name))

    def _add_edit(self, edit: Edit | Diff) -> None:
        if self._is_sealed:
            raise TypeError("edit() and diff() belong at the top level of a patch file")
        self._edits.append(edit)


class Library(Changer):
    """What holds for a whole library, in the `library.py` of its built-in folder.

    `parts` are other distributions that hold its code, `forks` those that install under its import
    name, and `prereleases` those that were measured. Its hooks run wherever any patch is selected.

    For `impact`, where its compiler interprets Python: `untraced(function)` has the compiler call
    that function as it traces, and `traced_stack()` gives the files and lines, innermost first.
    """

    __module__ = "autopatch"

    def __init__(
        self,
        *,
        tested: str | None = None,
        parts: Sequence[str] = (),
        forks: Sequence[str] = (),
        prereleases: Sequence[str] = (),
        untraced: Callable[[Callable[..., Any]], object] | None = None,
        traced_stack: Callable[[], Iterable[tuple[str, int]]] | None = None,
    ) -> None:
        super().__init__()
        self.tested = tested
        self.parts = parts
        self.forks = forks
        self.prereleases = prereleases
        self.untraced = untraced
        self.traced_stack = traced_stack
