"""`around` hooks for a module that is run with `python -m`."""

from __future__ import annotations

import sys

from . import engine as _engine
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any

_programs: dict[str, tuple[ModuleSpec, CodeType]] = {}


class _Globals:
    """A module's attributes, where `runpy.run_module` makes no module."""


def launcher(spec: ModuleSpec, code: CodeType) -> CodeType:
    """Code for runpy to execute in place of `code`."""
    _programs[spec.name] = (spec, code)
    source = f"__import__({__name__!r}, fromlist=['run']).run({spec.name!r}, globals())"
    return compile(source, "<autopatch>", "exec", dont_inherit=True)


@hidden
def run(name: str, namespace: dict[str, Any]) -> None:
    spec, code = _programs[name]
    module: object = sys.modules.get(namespace["__name__"])
    if getattr(module, "__dict__", None) is not namespace:
        module = _Globals()
        module.__dict__ = namespace
    _engine.execute(spec, module, hidden(lambda: exec(code, namespace)), as_main=True)
