"""`jax.random.randint` favours some values by up to half for 8-bit and 16-bit types.

It reduces random bits to the range in the type of the result, where the arithmetic overflows. Of
the uint8 values below 100, some are drawn half as often again as others.

For such a range the patch draws int32 and casts the result, as upstream's fix does. A range of at
most 16 values (256 in 16 bits), or of a power of two, is drawn as before when its bounds are plain
integers. It is opt-in, because the other draws change for a given key.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import sampling, wrapping

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.7.2",
    upstream="https://github.com/jax-ml/jax/issues/27742",
    opt_in=True,
)


@patch.probe
def draws_in_the_narrow_type(module: ModuleType) -> bool:
    from jax._src import config

    if hasattr(config, "safer_randint"):  # The fix came behind a flag.
        return not config.safer_randint.value
    samplers = module if "_randint" in vars(module) else sampling.SAMPLERS
    return patch.finds(samplers, "randint", faulty="_randint", fixed="bits < 32")


def is_biased(
    key: Any = None,
    shape: Any = None,
    minval: Any = None,
    maxval: Any = None,
    dtype: Any = int,
    **kwargs: Any,
) -> bool:
    import numpy as np

    if dtype is int or np.dtype(dtype).kind not in "iu" or np.dtype(dtype).itemsize > 2:
        return False
    if not (isinstance(minval, int) and isinstance(maxval, int)):
        return True
    limits = np.iinfo(dtype)
    span = min(maxval, limits.max + 1) - max(minval, limits.min)
    return bool(span > 2 ** (limits.bits // 2) and span.bit_count() != 1)


@patch.after(sampling.OLD_SAMPLERS)
def draw_32_bits(module: ModuleType) -> None:
    @patch.wrap(module, "randint", when=is_biased)
    def randint(
        original: Any, /, key: Any, shape: Any, minval: Any, maxval: Any, dtype: Any, **kwargs: Any
    ) -> Any:
        import jax.numpy as jnp

        limits = jnp.iinfo(dtype)
        # float32 holds every 16-bit bound, and a bound of any type without wrapping around.
        low, high = (
            jnp.clip(jnp.asarray(bound, "float32"), limits.min, largest).astype("int32")
            for bound, largest in [(minval, limits.max), (maxval, limits.max + 1)]
        )
        return original(key, shape, low, high, "int32", **kwargs).astype(dtype)

    wrapping.republish(patch, module, "randint", "jax.random")
