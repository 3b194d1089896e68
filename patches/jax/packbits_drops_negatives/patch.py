"""`jnp.packbits` packs a negative element as 0, where NumPy packs every nonzero one as 1.

The patch compares with 0 for inequality, as upstream's fix does.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.6.1")

MODULE = "jax._src.numpy.lax_numpy"
patch.edit(MODULE, "lax.gt(arr,", "lax.ne(arr,", "packbits")


def holds_a_negative(a: Any = None, *args: Any, **kwargs: Any) -> bool:
    known = arguments.values(a)
    return known is not None and bool((known < 0).any())


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "packbits", when=holds_a_negative)
