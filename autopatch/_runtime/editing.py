"""Running a module from its edited source, under its real name, file and loader."""

from __future__ import annotations

import _imp
import sys

from .. import _bootstrap, _watched
from .._base import disk
from .._select import record as reasons
from .._select.selection import active_records
from . import plans, readers
from .loader import hidden, unstarted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

    from .._select.record import Record
    from .plans import PlannedFile

_SourceFileLoader = _bootstrap._bootstrap_external.SourceFileLoader
_editors: dict[str, list[Record]] = {}  # by the module that they may edit
_modules_by_path: dict[str, str] = {}  # A file may be imported under another name than its own.
_loaded_too_early: dict[Record, set[str]] = {}


def watch(record: Record) -> None:
    files = plans.files_of(record)
    _loaded_too_early[record] = {name for name in files if name in sys.modules} - unstarted
    for name, path in files.items():
        _editors.setdefault(name, []).append(record)
        _modules_by_path[path or name] = name
        _watched.update((name, path or name))


def check_early(record: Record) -> None:
    """Anchors are usually checked when the first edited module loads, which for some is too late.

    A failure that stops the program should stop it at once, a new module must be known before it is
    sought, and a module that is gone or has already loaded will never ask.
    """
    assert record.patch
    files = plans.files_of(record)
    if (
        _loaded_too_early[record]
        or record.settings.relies_on(record.entry)
        or any(
            not edit.forms or not (edit.optional or any(map(files.get, edit.modules)))
            for edit in record.patch._edits
        )
    ):
        check_anchors(record)


def check_anchors(record: Record) -> None:
    """Settle which of this patch and those that share its modules edit, and which stand down."""
    while record.is_armed and not (record.plan and record.plan.is_current()):
        plan = plans.plan_for(record, active_records())
        failed = []
        for each in plan.records:
            refusal = plan.refusals.get(each)
            for file in plan.files if _loaded_too_early.get(each) else ():
                if each in file.owners and file.module in _loaded_too_early[each]:
                    problem = f"{file.module} was imported before autopatch could edit it"
                    refusal = reasons.NOT_EDITABLE, problem
            failed += [each] if refusal and each.stand_down(*refusal) else []
            each.plan = plan
        for each in failed:
            each.report_failure()
        if plan.is_current() and any(file.is_new or not file.bytecode for file in plan.files):
            from . import overlay

            overlay.show(plan.files)


def edited_module(spec: ModuleSpec, loader: Any) -> EditedModule | None:
    """None if no patch edits it, or if those that would edit it have failed."""
    path = disk.absolute(spec.origin) if isinstance(spec.origin, str) and spec.origin else ""
    module = _modules_by_path.get(path, spec.name)
    # A record of another copy of the library, or of a thread that lost the race, is not active.
    for record in (
        filter(active_records().__contains__, _editors[module]) if module in _editors else ()
    ):
        check_anchors(record)
        for file in record.plan.files if record.is_armed else ():
            if file.module == module and file.bytecode:
                if not (obstacle := _obstacle(file, spec.origin or "", loader)):
                    return EditedModule(file, spec.origin or "", loader)
                failed = [e for e in file.owners if e.stand_down(reasons.NOT_EDITABLE, obstacle)]
                for each in failed:
                    each.report_failure()
                return None
    return None


def _obstacle(file: PlannedFile, path: str, loader: Any) -> str | None:
    if not (isinstance(loader, _SourceFileLoader) or _only_rewrites_assertions(loader)):
        return f"{file.module} is loaded by {type(loader).__name__}, which takes no edits"
    if path != file.path and disk.identity(path) != disk.identity(file.path):
        return f"{file.module} is loaded from {path}, and not from {file.path}"
    return (
        f"{path} has changed since its edits were checked" if file.has_changed_on_disk() else None
    )


def _only_rewrites_assertions(loader: Any) -> bool:
    """pytest loads every module of a library that is also a plugin, only for better messages."""
    return type(loader).__name__ == "AssertionRewritingHook"


class EditedModule:
    def __init__(self, file: PlannedFile, path: str, loader: Any) -> None:
        self.file, self.path, self.loader = file, path, loader
        journal = file.journal
        self.fixes = journal.fixes
        self.code, self._names = journal.code_for(file.source) or (file.code(), {})
        _imp._fix_co_filename(self.code, path)  # type: ignore[attr-defined]

    def begin(self, namespace: dict[str, Any]) -> None:
        """The module's body is next, and from here on its patches cannot be undone."""
        namespace.update(self._names)
        if self.fixes:
            readers.serve(self.path, self.loader, self.file.text)
            namespace.update(self.file.names)
        for record in self.file.owners:
            record.ran_edited += [self.file.module] * (self.file.module not in record.ran_edited)
            record.succeed(self.file.module)

    @hidden
    def run(self, module: Any) -> None:
        self.begin(vars(module))
        if _only_rewrites_assertions(self.loader):
            return exec(self.code, vars(module))

        def get_code(name: str) -> object:
            restore()
            return self.code

        def get_data(path: str) -> bytes:
            restore()
            source = self.file.source()
            return source.text.encode(source.encoding)

        def restore() -> None:
            for name in overrides:
                vars(self.loader).pop(name, None)

        overrides: dict[str, Callable[..., object]] = {"get_code": get_code}
        if type(self.loader) is not _SourceFileLoader and not self._names:
            # A type checker's loader compiles in its own way, and gets our text to do so. Without
            # the file's date it neither reads nor writes a `.pyc`.
            overrides = {"path_stats": _refuse, "get_data": get_data}
        vars(self.loader).update(overrides)
        try:
            self.loader.exec_module(module)
        finally:
            restore()


def _refuse(path: str) -> None:
    raise OSError(f"{path} is edited")
