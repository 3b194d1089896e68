"""Applies a table of fixes, one row for each operator that has a fault."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import releases, torch_kernels
from .call import Call, Parameter, parameters_of
from .guards import guard_for

if TYPE_CHECKING:
    from autopatch import Patch

# A test gets the operator's first arguments, as many as it takes, and says if they meet the fault.
Test = Callable[..., Any]
Remedy = Callable[[Call], Any]
Table = Mapping[str, tuple[Test, Remedy]]


def fix(
    patch: Patch,
    table: Table,
    since: str = releases.MEASURED[0],
    folder: str = "ops",
    fits_signature: bool = True,
) -> None:
    """A row is named "file.function". It covers the generic file and each back end's own copy.

    `since` is the first measured release that has these faults. `fits_signature` is false where
    torch passes more or fewer arguments than the function takes.
    """

    def wrap(module: ModuleType, name: str, key: str) -> None:
        test, remedy = table[key]
        parameters = parameters_of(getattr(module, name))
        replacement = functools.partial(_apply, remedy, parameters)
        torch_kernels.remember()
        patch.wrap(module, name, guard_for(test, parameters), bound=fits_signature)(replacement)

    _for_each_row(patch, table, since, folder, wrap)


def watch(patch: Patch, tests: Mapping[str, Test], since: str = releases.MEASURED[0]) -> None:
    """For `autopatch impact`, where the fix is an edit. Rows are named as for `fix`."""

    def count(module: ModuleType, name: str, key: str) -> None:
        patch.watch(module, name, guard_for(tests[key], parameters_of(getattr(module, name))))

    _for_each_row(patch, tests, since, "ops", count)


def _for_each_row(
    patch: Patch,
    keys: Collection[str],
    since: str,
    folder: str,
    act: Callable[[ModuleType, str, str], None],
) -> None:
    """Act on each operator as its file ends. The patch fails if a row of this release met none."""
    unmatched = set(keys)

    def visit(file: str, module: ModuleType) -> None:
        for key in () if releases.predates(since) else keys:
            in_file, _, name = key.partition(".")
            function = getattr(module, name, None) if in_file == file else None
            # Back ends differ in what they define, and one may import another's function.
            if function is not None and function.__module__ == module.__name__:
                act(module, name, key)
                unmatched.discard(key)

    for file in dict.fromkeys(key.partition(".")[0] for key in keys):
        patch.after_file(f"{folder}/{file}.py", optional=True)(functools.partial(visit, file))

    @patch.after_file("flag_gems/__init__.py")
    def insist_on_every_row(module: ModuleType) -> None:
        missing = sorted(filter(releases.must_have, unmatched))
        if missing and not releases.predates(since):
            raise LookupError(f"FlagGems {releases.installed()} has no {', '.join(missing)}")


def _apply(
    remedy: Remedy,
    parameters: Sequence[Parameter],
    original: Callable[..., Any],
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    return remedy(Call(original, parameters, args, kwargs))
