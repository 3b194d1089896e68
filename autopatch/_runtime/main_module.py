"""Edits and `around` hooks for a module that is run with `python -m`."""

from __future__ import annotations

import sys

from . import editing, engine, hooks
from .loader import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any

_programs: dict[str, tuple[ModuleSpec, CodeType, editing.EditedModule | None]] = {}


class _Globals:
    """A module's attributes, where `runpy.run_module` makes no module."""


@hidden
def code_to_run(spec: ModuleSpec, loader: Any) -> CodeType | None:
    """The code that runpy executes as the program."""
    engine.prepare_library(spec)
    edited = editing.edited_module(spec, loader)
    code = edited.code if edited else loader.get_code(spec.name)
    if code is None or not (edited or hooks.waiting_for(spec, "around")):
        return code
    _programs[spec.name] = (spec, code, edited)
    source = f"__import__({__name__!r}, fromlist=['run']).run({spec.name!r}, globals())"
    return compile(source, "<autopatch>", "exec", dont_inherit=True)


@hidden
def run(name: str, namespace: dict[str, Any]) -> None:
    spec, code, edited = _programs[name]
    module: object = sys.modules.get(namespace["__name__"])
    if getattr(module, "__dict__", None) is not namespace:
        module = _Globals()
        module.__dict__ = namespace
    if edited:
        edited.begin(namespace)
    hooks.surrounded(spec, module, hidden(lambda: exec(code, namespace)))()
