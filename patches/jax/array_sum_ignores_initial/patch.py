"""`x.sum(initial=10)` leaves out the 10.

The method accepts `initial` and does not pass it on, on arrays and under `jit`, `vmap` and `grad`.
`numpy.sum(x, initial=10)` calls the method and is wrong too; `jnp.sum` is right. A comparison with
NumPy shows it.

The patch passes it on, unless it is a plain zero.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.33,<0.12")


def adds_something(initial: Any) -> bool:
    known = arguments.values(initial)
    return initial is not None and (known is None or bool(known.any()))


def unless_zero(initial: Any) -> Any:
    """A zero adds nothing, and `jax.transfer_guard` would refuse to copy it to the device."""
    import numpy as np

    is_on_the_host = isinstance(initial, (int, float, complex, np.generic, np.ndarray))
    return None if is_on_the_host and np.ndim(initial) == 0 and initial == 0 else initial


patch.edit(
    "jax._src.numpy.array_methods",
    "where=where,",
    "where=where, initial=_unless_zero(initial),",
    within="_sum",
    names={"_unless_zero": unless_zero},
    fixed="initial=initial",
    when=adds_something,
)
