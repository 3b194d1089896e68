"""`Patch` and `Library`: what the files of a catalogue define.

A hook is a function that waits for a module. An edit replaces its anchor, a short text, in a
module's source. A probe looks at the installed code where the version cannot tell whether it has
the bug. A guard says whether one call meets the bug.
"""

from __future__ import annotations

from .._base.report import CannotTell
from .declaration import Declaration
from .journal import Hook, Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    import builtins
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from types import ModuleType
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])
    Guard = Callable[..., object]


class Replacement:
    """One form of an edit."""

    def __init__(self, texts: tuple[Any, ...], names: Mapping[str, object], when: Guard | None):
        self.texts, self.names, self.when = texts, names, when
        self.module, self.old, self.new, self.within, self.fixed = texts
        self.place = f"{self.within} of {self.module}" if self.within else self.module


class Edit:
    def __init__(self, optional: bool) -> None:
        self.optional = optional
        self.forms: list[Replacement] = []
        self.modules: list[str] = []

    def otherwise(
        self,
        module: str,
        old: str,
        new: str,
        within: str | None = None,
        *,
        fixed: str | Sequence[str] = (),
        names: Mapping[str, object] | None = None,
        when: Guard | None = None,
    ) -> Edit:
        """Add a form for releases in which no earlier form has its anchor."""
        if not (type(module) is type(old) is type(new) is str and module and old):
            raise TypeError("edit() takes a module's name, the old text and the new text")
        signs = fixed if isinstance(fixed, str) else tuple(fixed)
        self.forms.append(Replacement((module, old, new, within, signs), dict(names or ()), when))
        self.modules.append(module)
        return self


class DiffFile:
    """The catalogue fills in `data` and `modules` from the bytes that a lock covers."""

    optional = False
    forms: Sequence[Replacement] = ()

    def __init__(self, name: str, order: int) -> None:
        self.name, self.order = str(name).removeprefix("./"), int(order)
        self.data = b""
        self.modules: list[str] = []


class Changer:
    """Hooks, and the helpers with which they make changes that can be undone."""

    __slots__ = ("_edits", "_hooks", "_journal", "_probe", "_targets")

    def __init__(self) -> None:
        self._hooks: list[Hook] = []
        self._targets: builtins.set[str] = set()  # of all hooks; "" stands for any file
        self._edits: list[Edit | DiffFile] = []
        self._probe: Callable[[Any], object] | None = None
        self._journal = Journal()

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
        from . import changes

        changes.put(changes.Slot, self._journal, owner, name, value)

    def set_item(self, table: Any, key: Any, value: Any) -> None:
        """Set or add an entry of a table."""
        from . import changes

        changes.put(changes.ItemSlot, self._journal, table, key, value)

    def wrap(
        self, owner: Any, name: str, when: Guard | None = None, *, bound: bool = False
    ) -> Callable[[Function], Function]:
        """Send calls of `owner.name` through `function(original, *args, **kwargs)`.

        With `when`, only the calls for which `when(*args, **kwargs)` is true. `bound` makes that
        cheaper, by letting both get the arguments by position and with the defaults filled in.
        """
        from . import changes

        def decorate(replacement: Function) -> Function:
            changes.wrap(self._journal, owner, name, replacement, when, bound)
            return replacement

        return decorate

    def watch(self, owner: Any, name: str, when: Guard | None = None) -> None:
        """Under `autopatch impact`, count calls of `owner.name`, and those that meet the bug."""
        self._journal.watch(owner, name, when)

    def original(self, owner: Any, name: str) -> Any:
        """`owner.name` beneath every patch, for a probe. For a descriptor it is the function."""
        from . import changes

        return changes.original(owner, name)

    def source(self, module: str | ModuleType, within: str | None = None) -> str:
        """The text on disk of a module or of a definition, less comments, docstrings and spaces.

        Raises `CannotTell` if there is none.
        """
        from .._edit.anchors import installed_code

        return installed_code(module, within)

    def finds(
        self,
        module: str | ModuleType,
        within: str | None = None,
        *,
        faulty: str | Sequence[str],
        fixed: str | Sequence[str] = (),
    ) -> bool:
        """A probe's answer: False on a `fixed` text, True on a `faulty` one, else `CannotTell`."""
        from .._edit.anchors import has_sign

        code = self.source(module, within)
        if has_sign(code, fixed) or has_sign(code, faulty):
            return not has_sign(code, fixed)
        place = within or (module if isinstance(module, str) else module.__name__)
        raise CannotTell(f"{place} has neither the fault nor a known fix")

    def on_undo(self, callback: Function) -> Function:
        """Call `callback()` if the patch is rolled back."""
        self._journal.note_undo(callback)
        return callback

    def _hook(
        self, when: str, targets: tuple[str, ...], optional: bool
    ) -> Callable[[Function], Function]:
        if set(map(type, targets)) != {str} or "" in targets:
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
    __slots__ = ("_declared",)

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
        self._declared = Declaration(
            kind=kind,
            affects=affects,
            tested=tested,
            upstream=upstream,
            distribution=distribution,
            requires=requires,
            opt_in=opt_in,
            trust_version=trust_version,
        )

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
        edit = Edit(optional)
        self._add(edit.otherwise(module, old, new, within, fixed=fixed, names=names, when=when))
        return edit

    def diff(self, file_name: str, *, order: int = 0) -> None:
        """Apply a unified diff that lies beside `patch.py`, as its modules are imported.

        A library's diffs are applied by `order`, and then by id.
        """
        self._add(DiffFile(file_name, order))

    def _add(self, edit: Edit | DiffFile) -> None:
        if self._journal.patch_id:  # The catalogue names a patch once its file has ended.
            raise TypeError("edit() and diff() belong at the top level of a patch file")
        self._edits.append(edit)


class Library(Changer):
    """What holds for a whole library, in the `library.py` of its built-in folder.

    `tested` is the default for its patches. `parts` are other distributions that hold its code,
    `forks` those that install under its import name, and `prereleases` those that were measured.

    Two are for `impact`, where the library's compiler interprets Python. `untraced(function)` makes
    the compiler call that function as it traces. `traced_stack()` gives the traced files and lines,
    innermost first.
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
        self.tested, self.parts, self.forks, self.prereleases = tested, parts, forks, prereleases
        self.untraced, self.traced_stack = untraced, traced_stack
