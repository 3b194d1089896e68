"""On Hopper with triton 3.6 or later, `mm` raises AttributeError if it is the first kernel run.

The Hopper `mm` uses `triton.tools.tensor_descriptor` without importing it. Up to 3.5 triton
imported that module itself; now it does so at its first launch. 5.0.2 is spared because another
of its files happens to import it.

The patch imports the module, and replaces nothing.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from types import ModuleType

from autopatch import Patch

from .. import source

patch = Patch(
    kind="compat",
    affects=["==5.0.0", "==4.2.1rc0", "==5.0.1rc0"],
    tested="5.0.2",
    requires={"triton": ">=3.6"},
    trust_version=False,
)

DESCRIPTORS = "triton.tools.tensor_descriptor"


@patch.probe
def module_is_used_and_not_loaded(module: ModuleType) -> bool:
    if DESCRIPTORS in sys.modules:
        return False
    used = f"{DESCRIPTORS}," in source.definition(module, "general_mm")
    return used and importlib.util.find_spec(DESCRIPTORS) is not None


@patch.after_file("_nvidia/hopper/ops/mm.py")
def fix(module: ModuleType) -> None:
    importlib.import_module(DESCRIPTORS)
