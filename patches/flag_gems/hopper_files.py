"""Operators that have a file in the Hopper back end of some releases, which only Hopper loads."""

from __future__ import annotations

from types import ModuleType

from autopatch import CannotTell


def targets(file: str) -> tuple[str, str]:
    """The library itself is named too, so that a probe answers where the file is not in use."""
    return f"_nvidia/hopper/ops/{file}.py", "flag_gems/__init__.py"


def leaves_nothing_to_probe(module: ModuleType, operator: str, file: str) -> bool:
    """Whether this is the library, and its operator is the generic one or from the known file."""
    if module.__name__ != "flag_gems":
        return False
    home = getattr(module, operator).__module__
    if "hopper" in home and not home.endswith(f".{file}"):
        raise CannotTell(f"{operator} has moved to {home}")
    return True
