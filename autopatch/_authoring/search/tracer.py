"""Logs what one process of the user's command runs. `trace.py` reads the log.

Each fact is written when it is first seen, since the process may crash, hang or call `os._exit`.
"""

from __future__ import annotations

import marshal
import os
import sys
import threading

from ... import __path__ as _own_folders
from ..._base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# After this many calls or lines, a function is taken to run all of its lines, and costs little.
_MOST_CALLS, _MOST_LINES, _MOST_ERRORS = 256, 20_000, 300
_IGNORED = ("<frozen", "<autopatch", "<eval_with_key", *_own_folders)
_STANDARD = disk.parent(os.__file__)
_system = disk.system


class _Function:
    __slots__ = ("budget", "callers", "calls", "code", "is_installed", "lines", "number")

    def __init__(self, code: Any, is_installed: bool) -> None:
        self.code, self.number, self.is_installed = code, id(code), is_installed
        self.calls, self.budget = 0, _MOST_LINES
        self.lines: set[int] = set()
        self.callers: set[object] = set()


def start(folder: str, with_lines: bool) -> None:
    # By the id of its code. An ignored function's entry is the code, which keeps the id taken.
    functions: dict[int, Any] = {}
    owner = log = imports = errors = 0
    last_error: Any = None
    error_lines: list[tuple[str, int]] = []

    def tell(*fact: Any) -> None:
        try:
            if owner != _system.getpid():
                open_log()
            _system.write(log, marshal.dumps(fact))
        except OSError:
            return  # The program has closed the descriptor.

    def open_log() -> None:
        """A forked process starts its own, with the functions that it knows."""
        nonlocal log, owner
        owner = _system.getpid()
        name = f"{folder}/{owner}-{_system.urandom(4).hex()}.trace"
        log = _system.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        for function in [each for each in [*functions.values()] if type(each) is _Function]:
            describe(function, "")

    def describe(function: _Function, module: str) -> None:
        code = function.code
        name = getattr(code, "co_qualname", code.co_name)  # Python 3.10 has only the short one.
        tell("function", function.number, code.co_filename, code.co_firstlineno, name, module)

    def describe_words(function: _Function) -> None:
        code = function.code
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        tell("words", function.number, code.co_names + code.co_freevars, parameters)

    def register(frame: FrameType) -> Any:
        code = frame.f_code
        path, module = code.co_filename, frame.f_globals.get("__name__")
        is_installed = "-packages" in path
        is_generated = path[:1] == "<" and module != "__main__"
        if (
            path.startswith(_IGNORED)
            or is_generated
            or (path.startswith(_STANDARD) and not is_installed)
        ):
            return functions.setdefault(id(code), code)
        function = functions[id(code)] = _Function(code, is_installed)
        describe(function, module if type(module) is str else "")
        return function

    def on_call(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal imports
        function = functions.get(id(frame.f_code)) or register(frame)
        if type(function) is not _Function:
            return None
        if function.is_installed and function.code.co_name == "<module>":
            if frame.f_globals.get("__name__") != "__main__":
                imports += 1
                frame.f_trace_lines = False
                return on_import
        elif imports and function.is_installed:
            return None
        calls = function.calls = function.calls + 1
        if calls == 1:
            describe_words(function)
        if not calls & (calls - 1):
            tell("calls", function.number, calls)
        if calls > _MOST_CALLS and function.is_installed:
            return None
        caller = frame.f_back
        while caller and type(known := functions.get(id(caller.f_code))) is not _Function:
            caller = caller.f_back
        if caller and known not in function.callers:
            function.callers.add(known)
            tell("caller", function.number, known.number)  # type: ignore[union-attr]
        frame.f_trace_lines = with_lines or not function.is_installed
        return on_event

    def on_import(frame: FrameType, event: str, arg: Any) -> Any:
        nonlocal imports
        imports -= event == "return"
        if event == "exception":
            on_error(frame, arg[1], arg[2], True)
        return on_import

    def on_event(frame: FrameType, event: str, arg: Any) -> Any:
        function = functions[id(frame.f_code)]
        if event == "line":
            function.budget -= 1
            if frame.f_lineno not in function.lines:
                function.lines.add(frame.f_lineno)
                tell("line", function.number, frame.f_lineno)
            if function.budget < 0 and function.is_installed:
                tell("calls", function.number, 2 * _MOST_CALLS)
                function.calls, frame.f_trace_lines = function.calls + _MOST_CALLS, False
        elif event == "exception" and arg[0] not in (StopIteration, GeneratorExit):
            on_error(frame, arg[1], arg[2], function.is_installed)
        return on_event

    def on_error(frame: FrameType, error: BaseException, step: Any, is_installed: bool) -> None:
        """Frames are noted as the error passes, since libraries hide theirs from tracebacks."""
        nonlocal errors, last_error
        if last_error not in (id(error), id(error.__context__)):
            error_lines.clear()
        last_error, lines = id(error), []
        while step:
            lines.append((step.tb_frame.f_code.co_filename, step.tb_lineno))
            step = step.tb_next
        error_lines.extend(line for line in reversed(lines) if line not in error_lines)
        if not is_installed and errors < _MOST_ERRORS:
            errors += 1
            words = [each for each in getattr(error, "args", ()) if type(each) is str]
            tell("error", type(error).__name__, " ".join(words)[:500], error_lines)

    def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and type(arguments[0]) is str and not imports:
            is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            tell("writes" if is_write else "reads", disk.absolute(arguments[0] or "."))
        elif event == "socket.bind":
            tell("binds")

    def exit_at_once(status: int) -> None:
        caller = sys._getframe(1)
        tell("error", "SystemExit", "", [(caller.f_code.co_filename, caller.f_lineno)])
        _system._exit(status)

    open_log()
    vars(os)["_exit"] = exit_at_once
    sys.addaudithook(on_audit)
    threading.settrace(on_call)
    sys.settrace(on_call)
