"""`jnp.heaviside(nan, h)` is `h`, so a NaN turns into a plausible number.

It gives `h` to whatever is neither below nor above 0. NumPy gives NaN.

The patch passes the NaN on, as upstream's fix does.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.10.2")

MODULE = "jax._src.numpy.ufuncs"
patch.edit(MODULE, "1), x2))", "1), _where(x1 == x1, x2, x1)))", "heaviside", fixed="isnan(x1)")


def holds_a_nan(x1: Any, x2: Any) -> bool:
    known = arguments.floats(x1)
    return known is not None and bool((known != known).any())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "heaviside", when=holds_a_nan)
