"""Running a module from its edited source, under its real name, file and loader."""

from __future__ import annotations

import _imp

from .. import _bootstrap
from .._base import disk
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


def _plan_that_edits(module: str) -> plans.Plan | None:
    for record in state.active_records():
        if module in record.edit_modules and not record.is_withdrawn:
            plan = check_anchors(record)
            return plan if plan.edits(module) else None
    return None


def spec_of_new_module(name: str) -> ModuleSpec | None:
    plan = _plan_that_edits(name)
    if plan is None or plan.stamps[name] or plan.owners(name)[0].is_only_observed:
        return None
    path = plan.path(name)
    spec = _bootstrap.ModuleSpec(name, _external.SourceFileLoader(name, path))
    spec.origin, spec.has_location = path, True
    if path.endswith("__init__.py"):
        spec.submodule_search_locations = [disk.parent(path)]
    return spec  # type: ignore[no-any-return]


def edited_module(spec: ModuleSpec, loader: Any) -> EditedModule | None:
    """None if no patch edits it, or if those that would have failed."""
    path = disk.absolute(spec.origin) if isinstance(spec.origin, str) and spec.origin else ""
    module = state.edited_files.get(path, spec.name)
    plan = _plan_that_edits(module)
    if plan is None:
        return None
    edited = EditedModule(spec, loader, module, plan)
    if obstacle := edited.obstacle():
        for record in edited.owners:
            outcomes.fail(record, obstacle)
        return None
    return edited


class EditedModule:
    def __init__(self, spec: ModuleSpec, loader: Any, module: str, plan: plans.Plan) -> None:
        self.spec = spec
        self.loader = loader
        self.module = module
        self.plan = plan
        self.path = spec.origin or ""
        self.owners: list[Record] = plan.owners(module)
        self.is_counted = all(record.meter for record in self.owners)
        self.fixes = not any(record.is_only_observed for record in self.owners)
        self._names: dict[str, Any] = {}
        self._code: CodeType | None = None

    def obstacle(self) -> str | None:
        if not isinstance(self.loader, _external.SourceFileLoader):
            return f"{self.module} is loaded by {type(self.loader).__name__}, which takes no edits"
        planned = self.plan.path(self.module)
        if self.path != planned and disk.identity(self.path) != disk.identity(planned):
            return f"{self.module} is loaded from {self.path}, and not from {planned}"
        if disk.stamp(planned) != self.plan.stamps[self.module]:
            return f"{self.path} has changed since its edits were checked"
        return None

    @property
    def source(self) -> Source:
        return self.plan.source(self.module)

    def code(self) -> CodeType:
        if self._code is None and self.is_counted:
            from .counting_code import counting_code

            self._code, self._names = counting_code(self.source, self.path, self.fixes)
        elif self._code is None:
            self._code = self.plan.code(self.module)
            _imp._fix_co_filename(self._code, self.path)  # type: ignore[attr-defined]
        return self._code

    def begin(self, namespace: dict[str, Any]) -> None:
        """Just before the body."""
        self.code()
        namespace.update(self._names)
        if self.fixes:
            source_text.serve(self.path, self.loader, lambda: self.source.text)
            namespace.update(self.plan.names(self.module))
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
        for mark in (
            self.source.marks if self.fixes and line and self.plan.stamps[self.module] else ()
        ):
            if mark.first <= line <= mark.last and mark.owner.is_armed:
                mark.owner.edited[self.module] = False
                mark.owner.is_withdrawn = True
                reason = f"its line {line} of {self.module} raised {describe(error)}"
                outcomes.fail(mark.owner, reason, error)
                return True
        return False


def _refuse(path: str) -> None:
    raise OSError(f"{path} is edited")
