"""Running a module from its edited source, under its real name, file and loader."""

from __future__ import annotations

import _imp

from .. import _bootstrap
from .._base import disk, module_files
from .._base.report import describe
from . import outcomes, plans, source_text, state
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any

    from .._patch.draft import Source
    from .._select.record import Record

_external = _bootstrap._bootstrap_external


def check_anchors(record: Record) -> plans.Plan:
    """Settle this patch and those that share its modules: which edit, and which stand down."""
    plan = plans.plan_for(record, state.active_records())
    for each in plan.records:
        each.anchors_are_checked = True
        for module in plan.modules.get(each, ()):
            each.edited.setdefault(module, False)
    for each, (verdict, reason) in plan.refusals.items():
        if verdict == "failed":
            outcomes.fail(each, reason)
        elif each.is_armed and each.patch:
            each.is_idle = True
            each.patch._undo()
            outcomes.log_state(each.settle(verdict, reason))
    return plan


def _edited_source(module: str) -> Source | None:
    for record in state.active_records():
        if not record.is_withdrawn and module in record.edit_modules:
            source = check_anchors(record).sources.get(module)
            return source if source and source.marks else None
    return None


def spec_of_new_module(name: str) -> ModuleSpec | None:
    source = _edited_source(name)
    if source is None or source.on_disk is not None or source.marks[0].owner.is_only_observed:
        return None
    spec = _bootstrap.ModuleSpec(name, _external.SourceFileLoader(name, source.path))
    spec.origin, spec.has_location = source.path, True
    if source.path.endswith("__init__.py"):
        spec.submodule_search_locations = [disk.parent(source.path)]
    return spec  # type: ignore[no-any-return]


def edited_module(spec: ModuleSpec, loader: Any) -> EditedModule | None:
    """None if no patch edits it, or if those that would have failed."""
    path = disk.absolute(spec.origin) if isinstance(spec.origin, str) and spec.origin else ""
    module = state.edited_files.get(path, spec.name)
    source = _edited_source(module)
    if source is None:
        return None
    edited = EditedModule(spec, loader, module, source)
    if obstacle := edited.obstacle():
        for record in edited.owners:
            outcomes.fail(record, obstacle)
        return None
    return edited


class EditedModule:
    def __init__(self, spec: ModuleSpec, loader: Any, module: str, source: Source) -> None:
        self.spec = spec
        self.loader = loader
        self.module = module
        self.source = source
        self.path = spec.origin or ""
        self.owners: list[Record] = list(dict.fromkeys(mark.owner for mark in source.marks))
        self.is_counted = all(record.meter for record in self.owners)
        self.fixes = not any(record.is_only_observed for record in self.owners)
        self._names: dict[str, Any] = {}
        self._code: CodeType | None = None

    def obstacle(self) -> str | None:
        if not isinstance(self.loader, _external.SourceFileLoader):
            return f"{self.module} is loaded by {type(self.loader).__name__}, which takes no edits"
        if disk.identity(self.path) != disk.identity(self.source.path):
            return f"{self.module} is loaded from {self.path}, and not from {self.source.path}"
        has_run = any(record.edited.get(self.module) for record in self.owners)
        if has_run and module_files.read_source(self.path)[0] != self.source.on_disk:
            return f"{self.path} has changed since it was edited"
        return None

    def code(self) -> CodeType:
        if self._code is None and self.is_counted:
            from .counting_code import counting_code

            self._code, self._names = counting_code(self.source, self.path, self.fixes)
        elif self._code is None:
            self._code = self.source.code()
            _imp._fix_co_filename(self._code, self.path)  # type: ignore[attr-defined]
        return self._code

    def begin(self, namespace: dict[str, Any]) -> None:
        """Just before the body."""
        self.code()
        namespace.update(self._names)
        if self.fixes:
            source_text.serve(self.path, self.loader, self.source.text)
            for mark in self.source.marks:
                namespace.update(getattr(mark.edit, "names", ()))
        for record in self.owners:
            record.edited[self.module] = True
            outcomes.succeed(record, self.module)

    @hidden
    def run(self, module: Any) -> None:
        namespace = vars(module)
        before = namespace.copy()
        self.begin(namespace)
        try:
            self._execute(module)
            return
        except Exception as error:
            if not self._blame(error):
                raise
        # A new line cannot run in this release, as when it imports a name from a later one.
        namespace.clear()
        namespace.update(before)
        source_text.withdraw(self.path, self.loader)
        if again := edited_module(self.spec, self.loader):
            again.run(module)
        else:
            self.loader.exec_module(module)

    @hidden
    def _execute(self, module: Any) -> None:
        overrides: dict[str, Callable[..., object]]
        if type(self.loader) is _external.SourceFileLoader:

            def get_code(name: str) -> CodeType:
                restore()
                return self.code()

            overrides = {"get_code": get_code}
        else:
            for record in self.owners if self.is_counted else ():
                record.meter.cannot_watch(f"{type(self.loader).__name__} compiles {self.module}")

            # A type checker's loader compiles in its own way, and gets our text to do so. Without
            # the file's date it neither reads nor writes a `.pyc`.
            def get_data(path: str) -> bytes:
                restore()
                return self.source.text.encode(self.source.encoding)

            overrides = {"path_stats": _refuse, "get_data": get_data} if self.fixes else {}

        def restore() -> None:
            for name in overrides:
                vars(self.loader).pop(name, None)

        vars(self.loader).update(overrides)
        try:
            self.loader.exec_module(module)
        finally:
            restore()

    def _blame(self, error: Exception) -> bool:
        """Fail the patch that wrote the line at which the module's body raised, if one did."""
        line, step = 0, error.__traceback__
        while step:
            line = step.tb_lineno if step.tb_frame.f_code.co_filename == self.path else line
            step = step.tb_next
        for mark in self.source.marks if self.fixes and self.source.on_disk is not None else ():
            if mark.first <= line <= mark.last and mark.owner.is_armed:
                mark.owner.edited[self.module] = False
                mark.owner.is_withdrawn = True
                reason = f"its line {line} of {self.module} raised {describe(error)}"
                outcomes.fail(mark.owner, reason, error)
                return True
        return False


def _refuse(path: str) -> None:
    raise OSError(f"{path} is edited")
