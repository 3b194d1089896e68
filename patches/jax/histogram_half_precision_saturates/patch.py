"""`jnp.histogram` of bfloat16 values counts no further than 256 in a bin, and 2048 in float16.

It counts in the type of the values, where adding 1 then changes nothing. A histogram of weights or
activations comes out flat. float32 stops at 2**24, and sums of `weights` stall in the same way. It
was found by comparing with NumPy.

Where there are enough values for that, the patch adds them up again in float32, in groups too small
to stall. A bin takes that sum if it had stalled, or is off by more than a sixteenth. The result
keeps its type, so counts are rounded to it: above 65504, float16 gives inf. Other bins keep their
bits, and smaller histograms their program.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

LARGEST_COUNT = {"bfloat16": 2**8, "float16": 2**11, "float32": 2**24}
GROUP_SIZE = 2**20
TOLERANCE = 1 / 16


def can_stall(weights: Any) -> bool:
    largest = LARGEST_COUNT.get(arguments.type_name(weights))
    # A symbolic size, under jax.export, can be anything.
    return largest is not None and (not isinstance(weights.size, int) or weights.size > largest)


def recounted(counts: Any, bins: Any, weights: Any, **options: Any) -> tuple[Any, Any]:
    """The counts with the wrong ones replaced, and for `density`, the sums in float32 or None."""
    if not can_stall(weights):
        return counts, None
    import jax.numpy as jnp

    groups = jnp.arange(weights.size).reshape(weights.shape) // GROUP_SIZE
    table = jnp.zeros((weights.size // GROUP_SIZE + 1, counts.shape[0] + 1), "float32")
    sums = table.at[groups, bins].add(weights.astype("float32"), **options).sum(0)[1:]
    narrow, largest = counts.astype("float32"), LARGEST_COUNT[arguments.type_name(weights)]
    is_wrong = ((narrow == largest) & (sums > largest)) | is_off(narrow, sums)
    return jnp.where(is_wrong, sums.astype(counts.dtype), counts), sums


def is_off(narrow: Any, wide: Any) -> Any:
    return ~(abs(narrow - wide) <= TOLERANCE * abs(wide)) & (abs(wide) < float("inf"))


def finite_density(density: Any, sums: Any, widths: Any) -> Any:
    """float16 overflows in the total, although the density is small."""
    if sums is None:
        return density
    import jax.numpy as jnp

    wide = sums / widths.astype("float32") / sums.sum()
    return jnp.where(is_off(density.astype("float32"), wide), wide.astype(density.dtype), density)


def stalls(bin_idx: Any, weights: Any) -> bool:
    import numpy as np

    bins = arguments.values(bin_idx) if can_stall(weights) else None
    if bins is None:
        return False
    return bool(np.bincount(bins.ravel()).max() > LARGEST_COUNT[arguments.type_name(weights)])


MODULE = "jax._src.numpy.lax_numpy"
NAMES = {"_recounted": recounted, "_finite_density": finite_density}
RECOUNT = "[1:]; counts, sums = _recounted(counts, bin_idx, weights"
patch.edit(
    MODULE, "add(weights)[1:]", f"add(weights){RECOUNT})", names=NAMES, when=stalls
).otherwise(
    MODULE,
    "out_sharding=out_sharding)[1:]",
    f"out_sharding=out_sharding){RECOUNT}, out_sharding=out_sharding)",
    "_histogram",
    names=NAMES,
    when=stalls,
)
DENSITY = "counts / bin_widths / counts.sum()"
patch.edit(MODULE, DENSITY, f"_finite_density({DENSITY}, sums, bin_widths)")
