"""`jnp.linalg.lstsq` of a zero matrix gives NaN for the solution, and full rank.

It keeps each singular value that is at least `rcond` times the largest, which holds for 0 when the
largest is 0 too, or when `rcond` is. It then divides by it. NumPy gives zeros and a rank of 0.

The patch drops singular values of 0, as upstream's fix does.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.8.1")

MODULE = "jax._src.numpy.linalg"
patch.edit(MODULE, "rank = mask.sum()", "mask &= s > 0; rank = mask.sum()", "_lstsq", fixed="s > 0")


def keeps_a_zero(a: Any = None, b: Any = None, rcond: Any = None, **options: Any) -> bool:
    import numpy as np

    matrix = arguments.values(a)
    if matrix is None or not matrix.size:
        return False
    return not matrix.any() or bool(rcond == 0 and np.linalg.svd(matrix)[1][-1] == 0)


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "lstsq", when=keeps_a_zero)
