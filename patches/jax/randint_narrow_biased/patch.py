"""`jax.random.randint` favours some values by up to half for 8-bit and 16-bit types.

It reduces random bits to the range in the type of the result, where the arithmetic overflows. Of
the uint8 values below 100, some are drawn half as often again as others.

For such a range the patch draws int32 and casts the result, as upstream's fix does. A range of at
most 16 values (256 in 16 bits), or of a power of two, has no such bias and keeps its draws. Where
the bounds are jax arrays, both draws are made, and each element takes the one that its range needs.
"""

from __future__ import annotations

from autopatch import Patch

from .. import sampling, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.7.2",
    upstream="https://github.com/jax-ml/jax/issues/27742",
)


@patch.probe
def draws_in_the_narrow_type(module: ModuleType) -> bool:
    from jax._src import config

    if hasattr(config, "safer_randint"):  # The fix came behind a flag.
        return not config.safer_randint.value
    samplers = module if "_randint" in vars(module) else sampling.SAMPLERS
    return patch.finds(samplers, "randint", faulty="_randint", fixed="bits < 32")


def overflows(span: Any, bits: int) -> Any:
    return (span > 2 ** (bits // 2)) & (span & (span - 1) != 0)


def clipped(minval: Any, maxval: Any, dtype: Any, numpy: Any) -> tuple[Any, Any]:
    """As int32. On the way, float32 holds every 16-bit bound, and wraps no bound around."""
    limits = numpy.iinfo(dtype)
    low = numpy.clip(numpy.asarray(minval, "float32"), limits.min, limits.max)
    high = numpy.clip(numpy.asarray(maxval, "float32"), limits.min, limits.max + 1)
    return low.astype("int32"), high.astype("int32")


def are_on_the_host(*bounds: Any) -> bool:
    import numpy as np

    return all(isinstance(bound, (int, float, np.generic, np.ndarray)) for bound in bounds)


def can_be_biased(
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
    if not are_on_the_host(minval, maxval):
        return True
    low, high = clipped(minval, maxval, dtype, np)
    return bool(overflows(high - low, np.iinfo(dtype).bits).any())


@patch.after(sampling.OLD_SAMPLERS)
def draw_32_bits(module: ModuleType) -> None:
    @patch.wrap(module, "randint", when=can_be_biased)
    def randint(
        original: Any, /, key: Any, shape: Any, minval: Any, maxval: Any, dtype: Any, **kwargs: Any
    ) -> Any:
        import jax
        import numpy as np

        numpy = np if are_on_the_host(minval, maxval) else jax.numpy
        low, high = clipped(minval, maxval, dtype, numpy)
        with jax.numpy_rank_promotion("allow"):  # randint itself takes bounds of any rank.
            is_biased = overflows(high - low, np.iinfo(dtype).bits)
            if numpy is np and is_biased.all():
                return original(key, shape, low, high, "int32", **kwargs).astype(dtype)
            # Each element uses only one of the two draws, so they can share the key.
            narrow = original(jax.random.clone(key), shape, minval, maxval, dtype, **kwargs)
            wide = original(key, shape, low, high, "int32", **kwargs)
            return jax.numpy.where(is_biased, wide.astype(dtype), narrow)

    wrapping.republish(patch, module, "randint", "jax.random")
