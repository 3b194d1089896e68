"""On Hopper with triton 3.6 or later, `mm` raises AttributeError if it is the first kernel run.

The Hopper `mm` uses `triton.tools.tensor_descriptor` without importing it. Up to 3.5 triton
imported that module itself; now it does so at its first launch. 5.0.2 is spared because another
of its files happens to import it.

The patch imports the module, and replaces nothing. Found by running `mm` on each release.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

from autopatch import Patch

from .. import hopper_mm

patch = Patch(
    kind="compat",
    affects=">=4.2.1,<=5.0.1",
    requires={"triton": ">=3.6"},
    trust_version=False,
)

DESCRIPTORS = "triton.tools.tensor_descriptor"


@patch.probe
def module_is_used_and_not_loaded(module: ModuleType) -> bool:
    if DESCRIPTORS in sys.modules:
        return False
    if f"hasattr({DESCRIPTORS}," in patch.source(module, "general_mm"):
        return True
    return patch.finds(module, "general_mm", faulty=(), fixed=f"from {DESCRIPTORS} import")


@patch.after_file(hopper_mm.FILE)
def fix(module: ModuleType) -> None:
    importlib.import_module(DESCRIPTORS)
