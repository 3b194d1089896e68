"""Applies a table of fixes, one row for each operator that has a fault."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import torch_kernels
from .call import Call, Parameter, parameters_of
from .guards import guard_for

if TYPE_CHECKING:
    from autopatch import Patch

# A test gets the operator's first arguments, as many as it takes, and says if they meet the fault.
Test = Callable[..., Any]
Remedy = Callable[[Call], Any]
Table = Mapping[str, tuple[Test, Remedy]]


def fix(patch: Patch, table: Table, folder: str = "ops", fits_signature: bool = True) -> None:
    """A row is named "file.function". It covers the generic file and each back end's own copy.

    `fits_signature` is false where torch passes more or fewer arguments than the function takes.
    """
    files: dict[str, dict[str, tuple[Test, Remedy]]] = {}
    for key, row in table.items():
        file, _, function = key.partition(".")
        files.setdefault(file, {})[function] = row
    for file, rows in files.items():
        patch.after_file(f"{folder}/{file}.py", optional=True)(_hook(patch, rows, fits_signature))


def watch(patch: Patch, tests: Mapping[str, Test]) -> None:
    """For `autopatch impact`, where the fix lies in a kernel. Rows are named as for `fix`."""
    for key, test in tests.items():
        file, _, function = key.partition(".")
        patch.after(f"flag_gems.ops.{file}", optional=True)(_watcher(patch, function, test))


def _hook(patch: Patch, rows: Table, bound: bool) -> Callable[[ModuleType], None]:
    def wrap_operators(module: ModuleType) -> None:
        torch_kernels.remember()
        for name, (test, remedy) in rows.items():
            function = getattr(module, name, None)
            # Releases and back ends differ in what they define, and one may import another's.
            if function is not None and function.__module__ == module.__name__:
                parameters = parameters_of(function)
                replacement = functools.partial(_apply, remedy, parameters)
                guard = guard_for(test, parameters)
                patch.wrap(module, name, when=guard, bound=bound)(replacement)

    return wrap_operators


def _watcher(patch: Patch, name: str, test: Test) -> Callable[[ModuleType], None]:
    def watch_operator(module: ModuleType) -> None:
        if hasattr(module, name):
            patch.watch(module, name, when=guard_for(test, parameters_of(getattr(module, name))))

    return watch_operator


def _apply(
    remedy: Remedy,
    parameters: Sequence[Parameter],
    original: Callable[..., Any],
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    return remedy(Call(original, parameters, args, kwargs))
