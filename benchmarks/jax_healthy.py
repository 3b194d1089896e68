"""What the jax patches cost compiled code whose input does not meet the bug.

    python benchmarks/jax_healthy.py

Run it where jax and autopatch are installed. On a CPU it compares CPU time for arrays of 2**18
elements, and on a GPU wall-clock time for 2**26.
"""

from __future__ import annotations

import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import turns

# Each is an expression in a key and a matrix `x` of this type, with rows of 2**12 elements.
CASES = {
    "categorical, bfloat16": ("bfloat16", "random.categorical(key, x)"),
    "bernoulli, bfloat16": ("bfloat16", "random.bernoulli(key, x[0, 0] * 0 + 0.5, x.shape)"),
    "choice, bfloat16": ("bfloat16", "random.choice(key, 4, x.shape, p=x[0, :4] * 0 + 0.25)"),
    "choice, float32": ("float32", "random.choice(key, x.size, (256,), p=abs(x.ravel()))"),
    "randint, plain bounds": ("float32", "random.randint(key, x.shape, 0, 128, 'uint8')"),
    "randint, traced bounds": (
        "float32",
        "random.randint(key, x.shape, 0, (x[0, 0] > 9) + 128, 'uint8')",
    ),
    "wald": ("float32", "random.wald(key, abs(x))"),
    "matrix_rank with rtol": ("float32", "jnp.linalg.matrix_rank(x[:64, :64], rtol=1e-3)"),
    "norm, float32": ("float32", "jnp.linalg.norm(x, axis=1)"),
    "norm, float16": ("float16", "jnp.linalg.norm(x, axis=1)"),
    "std, float16": ("float16", "x.std(1)"),
    "nanmean, float16": ("float16", "jnp.nanmean(x, 1)"),
    "average, float16": ("float16", "jnp.average(x, 1, abs(x[0]))"),
    "histogram, bfloat16": ("bfloat16", "jnp.histogram(x[:64], 4096)"),
    "standardize": ("float32", "jax.nn.standardize(x)"),
    "norm.isf": ("float32", "stats.norm.isf(jax.nn.sigmoid(x))"),
    "t.logpdf": ("float32", "stats.t.logpdf(x, abs(x) + 1)"),
}


@functools.cache
def compiled(case: str) -> Callable[[], Any]:
    import jax
    from jax.scipy import stats

    dtype, expression = CASES[case]
    names = {"jax": jax, "jnp": jax.numpy, "random": jax.random, "stats": stats}
    function = jax.jit(eval(f"lambda key, x: {expression}", names))
    key, rows = jax.random.key(0), 2**6 if jax.default_backend() == "cpu" else 2**14
    x = jax.random.normal(key, (rows, 2**12)).astype(dtype)
    return lambda: function(key, x)


def time_a_batch(case: str) -> float:
    import jax

    run = compiled(case)
    clock = time.process_time if jax.default_backend() == "cpu" else time.perf_counter
    start = clock()
    jax.block_until_ready([run() for _ in range(5)])
    return clock() - start


if __name__ == "__main__":
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # Two processes share the GPU.
    if "--serve" in sys.argv:
        turns.serve(time_a_batch)
    else:
        turns.compare(__file__, CASES)
