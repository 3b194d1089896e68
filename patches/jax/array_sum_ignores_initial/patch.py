"""`x.sum(initial=10)` leaves out the 10.

The method accepts `initial` and does not pass it on, on arrays and under `jit`, `vmap` and `grad`.
`numpy.sum(x, initial=10)` calls the method and is wrong too; `jnp.sum` is right. A comparison with
NumPy shows it.

The patch passes it on.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import arguments

patch = Patch(kind="wrong-result", affects=">=0.4.33,<0.12")


def adds_something(initial: Any) -> bool:
    known = arguments.values(initial)
    return initial is not None and (known is None or bool(known.any()))


patch.edit(
    "jax._src.numpy.array_methods",
    "where=where,",
    "where=where, initial=initial,",
    within="_sum",
    fixed="initial=initial",
    when=adds_something,
)
