"""Gives coverage.py the text that really runs.

It reads source from disk, both to report on a module and to run one for `coverage run -m`. There
a module that a diff adds is missing, and one that a diff edits has other lines.
"""

from __future__ import annotations

import autopatch
from autopatch import Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

library = Library()


@library.after("coverage.python")
def serve_edited_source(module: ModuleType) -> None:
    @library.wrap(module, "get_python_source")
    def get_python_source(original: Callable[[str], str], filename: str) -> str:
        return autopatch.edited_source(filename) or original(filename)
