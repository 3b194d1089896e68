"""Reading a function's code, for probes: running it could start a back end."""

from __future__ import annotations

import linecache
from typing import Any

from autopatch import Patch


def code_of(patch: Patch, owner: object, name: str) -> str:
    """The statements of upstream's `owner.name` with no white space, or "" if there are none.

    Only lines that compile to instructions count, which leaves out the docstring.
    """
    function: Any = patch.original(owner, name) if hasattr(owner, name) else None
    while hasattr(function, "__wrapped__"):  # jax.jit
        function = function.__wrapped__
    code = getattr(function, "__code__", None)
    if code is None:
        return ""
    numbers = sorted({number for _, _, number in code.co_lines() if number})
    lines = (linecache.getline(code.co_filename, number) for number in numbers)
    return "".join("".join(lines).split())
