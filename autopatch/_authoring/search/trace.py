"""What a run of the user's command did, from the logs of all its processes."""

from __future__ import annotations

import collections
import contextlib
import functools
import io
import marshal
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..._select.installed import find_copy
from .. import target

ALL_LINES_AFTER = 256  # calls; `tracer.py` then stops to log lines


@dataclass(eq=False)
class Function:
    """A piece of code that ran. With no `calls`, it ran only while a library was imported."""

    path: str
    line: int
    name: str
    calls: int = 0
    lines: set[int] = field(default_factory=set)
    callers: set[Function] = field(default_factory=set)
    names: tuple[str, ...] = ()  # the globals and attributes that it uses
    parameters: tuple[str, ...] = ()


class Raised(NamedTuple):
    """An exception that reached the user's code. `lines` are paths and numbers, innermost first."""

    kind: str
    message: str
    lines: list[tuple[str, int]]


class Trace:
    def __init__(self, logs: list[bytes], named: list[target.Target]) -> None:
        self.logs, self.processes = logs, len(logs)
        self.functions: dict[tuple[str, int, str], Function] = {}
        self.errors: list[Raised] = []
        self.reads: set[str] = set()
        self.writes: set[str] = set()
        self.binds_a_port = False
        self._modules: dict[str, str] = {}
        self._roots = {root: each.library for each in named for root in each.copy.roots}
        for log in logs:
            self._read(log)

    def _read(self, data: bytes) -> None:
        # Of two threads, one may speak of a function before the other has described it.
        known: dict[int, Function] = collections.defaultdict(lambda: Function("", 0, ""))
        for kind, *fact in _facts(data):
            if kind == "function":
                number, path, line, name, module = fact
                path = path if path.startswith("<") else os.path.abspath(path)
                key = (path, line, name)
                known[number] = self.functions.setdefault(key, Function(*key))
                self._modules[path] = self._modules.get(path) or module
            elif kind == "calls":
                known[fact[0]].calls = max(known[fact[0]].calls, fact[1])
            elif kind == "words":
                known[fact[0]].names, known[fact[0]].parameters = fact[1:]
            elif kind == "line":
                known[fact[0]].lines.add(fact[1])
            elif kind == "caller":
                known[fact[0]].callers.add(known[fact[1]])
            elif kind == "error":
                self.errors.append(Raised(*fact))
            elif kind == "binds":
                self.binds_a_port = True
            else:
                (self.reads if kind == "reads" else self.writes).add(fact[0])

    @functools.cached_property
    def files(self) -> dict[str, str]:
        """For each path that belongs to a library, its name from site-packages."""
        found = {}
        for path, module in self._modules.items():
            roots = self._roots or {}
            top = module.partition(".")[0]
            roots = roots | {root: top for root in _editable_roots(top) if "-packages" not in path}
            root = next((each for each in roots if f"{path}/".startswith(f"{each}/")), None)
            if root:
                inner = path[len(root) :].replace(os.sep, "/")
                found[path] = roots[root] + (inner or ".py")
            elif "-packages" + os.sep in path:
                found[path] = path.rpartition("-packages" + os.sep)[2].replace(os.sep, "/")
        return found

    @property
    def faults(self) -> list[Raised]:
        """The errors, without the exits that a script makes on purpose."""
        return [each for each in self.errors if each.kind != "SystemExit"]

    def is_users(self, path: str) -> bool:
        """A launcher in the environment's `bin`, such as `pytest`, is nobody's."""
        is_launcher = (
            os.path.basename(os.path.dirname(path)) in ("bin", "Scripts") and path[-3:] != ".py"
        )
        return path in self._modules and path not in self.files and not is_launcher

    @functools.cached_property
    def user_lines(self) -> dict[str, set[int]]:
        """The lines that ran, for each of the user's own files."""
        found: dict[str, set[int]] = collections.defaultdict(set)
        for function in self.functions.values():
            if self.is_users(function.path):
                found[function.path] |= function.lines
        return dict(found)


def _facts(data: bytes) -> Iterator[tuple[Any, ...]]:
    stream = io.BytesIO(data)
    with contextlib.suppress(EOFError, ValueError):  # The last fact may be cut short.
        while True:
            yield marshal.load(stream)


@functools.cache
def _editable_roots(library: str) -> list[str]:
    """The folders of a library that is installed from elsewhere. The user's project is not one."""
    copy = find_copy(library) if library.isidentifier() and library != "__main__" else None
    if not copy or any("-packages" in root for root in copy.roots):
        return []
    is_the_project = any(Path(root).is_relative_to(Path.cwd()) for root in copy.roots)
    is_beside_metadata = any(
        any(Path(root).parent.glob(f"{library}-*.dist-info")) for root in copy.roots
    )
    return (
        copy.roots if is_beside_metadata or (not is_the_project and copy.version(library)) else []
    )
