"""What the probes read: the text of FlagGems' own files.

The file is the only witness that always works. Kernels are Triton objects without bytecode of
their own, some are defined only under the FlagTree compiler, and other patches wrap the rest.
"""

from __future__ import annotations

import linecache
import os
import re
from types import ModuleType


def definition(module: ModuleType, name: str, inside: str = "") -> str:
    """The first `def name` in the module's file, or in its class `inside`; else empty."""
    text = "".join(linecache.getlines(getattr(module, "__file__", None) or ""))
    if inside:
        text = _block(text, f"class {inside}(")
    return re.sub(r"#.*", "", _block(text, f"def {name}("))


def _block(text: str, header: str) -> str:
    start = text.find(header)
    if start < 0:
        return ""
    indent = start - text.rfind("\n", 0, start) - 1
    # Code that is indented no deeper ends the block, unless it closes the parameter list.
    end = re.compile(rf"\n {{0,{indent}}}[^\s)#]").search(text, start)
    return text[start : end.start() if end else None]


def of_package(module: ModuleType) -> str:
    """The `__init__.py` beside the module's file, which is still running when a probe asks."""
    folder = os.path.dirname(module.__file__ or "")
    return "".join(linecache.getlines(os.path.join(folder, "__init__.py")))


def minds_layout(text: str) -> bool:
    """Whether this code looks at the layout of a tensor at all."""
    return "contiguous" in text or "stride" in text or "dense" in text
