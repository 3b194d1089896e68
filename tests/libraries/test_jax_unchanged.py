"""What the jax bugs don't touch is the same with the patches as without them.

Run as a script, this file prints what it observes. The tests compare a run off with a run on.
"""

import copy
import dataclasses
import hashlib
import inspect
import json
import operator
import os
import pickle
import subprocess
import sys

import pytest

PUBLIC_FUNCTIONS = [
    "nn.dot_product_attention",
    "nn.one_hot",
    "nn.standardize",
    "numpy.histogram",
    "numpy.repeat",
    "numpy.take",
    "numpy.linalg.matrix_rank",
    "numpy.linalg.norm",
    "numpy.linalg.vector_norm",
    "random.geometric",
    "random.randint",
    "scipy.fft.dct",
    "scipy.fft.idctn",
    "scipy.linalg.expm",
    "scipy.stats.expon.ppf",
    "scipy.stats.multinomial.logpmf",
    "scipy.stats.norm.isf",
    "tree_util.register_dataclass",
]


def untouched_programs():
    import jax
    import numpy as np

    x = np.ones((1, 4, 2, 2), "float32")
    programs = {
        "attention": lambda x: jax.nn.dot_product_attention(x, x, x),
        "causal window": lambda x: jax.nn.dot_product_attention(
            x, x, x, is_causal=True, local_window_size=1
        ),
        "gather": jax.vmap(lambda x: x.at[np.array([0, 1])].get(mode="promise_in_bounds")),
        "convolution": jax.grad(lambda x: jax.lax.conv(x, x, (1, 1), "SAME").sum()),
        "softmax": jax.grad(lambda x: (jax.nn.log_softmax(x) * jax.nn.softmax(x)).sum()),
        "gelu": jax.grad(lambda x: jax.nn.gelu(x).sum()),
        "statistics": lambda x: (
            jax.numpy.linalg.norm(x),
            x.std(),
            jax.numpy.average(x, weights=x),
        ),
        "dropout": lambda x: jax.random.bernoulli(jax.random.key(0), x),
        "sampling": lambda x: jax.random.categorical(jax.random.key(0), x),
    }
    return {name: str(jax.make_jaxpr(program)(x)) for name, program in programs.items()}


def describe(function):
    def outcome(duplicate):
        try:
            return type(duplicate(function)).__name__
        except (pickle.PicklingError, TypeError) as error:
            return type(error).__name__

    return {
        "names": [function.__module__, function.__qualname__, type(function).__name__],
        "attributes": sorted(set(dir(function)) - {"__signature__"}),
        "doc": hashlib.sha256(function.__doc__.encode()).hexdigest(),
        "signature": str(inspect.signature(function)),
        "pickled": outcome(lambda function: pickle.loads(pickle.dumps(function))),
        "copied": outcome(copy.deepcopy),
    }


def observe():
    import jax

    seen = {
        "loaded": sorted(name for name in sys.modules if name.startswith(("jax", "wrapt"))),
        "back ends": list(jax._src.xla_bridge._backends),
    }
    import jax.scipy.stats

    for name in PUBLIC_FUNCTIONS:
        seen[name] = describe(operator.attrgetter(name)(jax))
    seen["Array.sum"] = describe(type(jax.numpy.ones(1)).sum)
    inferred = dataclasses.make_dataclass("Inferred", ["weight", "scratch"])
    jax.tree_util.register_dataclass(inferred, drop_fields=["scratch"])
    seen["inferred fields"] = jax.tree.leaves(inferred(1, 2))
    return seen | untouched_programs()


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def needs_jax():
    pytest.importorskip("jax")


def test_programs_imports_and_functions_are_the_same_off_and_on():
    on = run(__file__, AUTOPATCH_STRICT="1")
    off = run(__file__, AUTOPATCH_DISABLE="1")
    assert on.keys() == off.keys()
    assert [name for name in off if on[name] != off[name]] == []


RANKS = """
import jax, jax.numpy as jnp, numpy as np
rank = jnp.linalg.matrix_rank
batch = np.array([np.diag([1, 0.5, 1e-3]) * scale for scale in (1e-3, 1, 1e3)])
print([
    rank(batch, rtol=1e-2).tolist(),
    rank(M=batch, rtol=np.array([1e-4, 1e-2, 0.7])).tolist(),
    jax.vmap(lambda M: rank(M, rtol=1e-2))(batch).tolist(),
    rank.lower(batch, rtol=1e-2).compile()(batch, rtol=1e-2).tolist(),
    rank(batch, 1e-2).tolist(),
    rank(batch, tol=1e-2).tolist(),
    [int(rank(np.ones(3), rtol=5)), int(rank(np.ones((0, 3)), rtol=0.1))],
])
"""


@pytest.mark.slow
def test_matrix_rank_scales_only_a_keyword_rtol():
    relative, absolute = [2, 2, 2], [0, 2, 3]
    assert run("-c", RANKS) == [relative, [3, 2, 1], relative, relative, absolute, absolute, [1, 0]]
    assert run("-c", RANKS, AUTOPATCH_DISABLE="jax.matrix_rank_rtol_absolute")[0] == absolute


CACHED = """
import jax, json
print(json.dumps(str(jax.numpy.floor_divide(1.0, 0.0))))
"""


@pytest.mark.slow
def test_patched_and_unpatched_runs_share_no_compiled_program(tmp_path):
    cache = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
    }
    seen = [run("-c", CACHED, AUTOPATCH_DISABLE=off, **cache) for off in ("1", "0")]
    if seen[0] == "inf":
        pytest.skip("this jax divides correctly")
    assert seen == ["nan", "inf"]
    assert len(list(tmp_path.glob("*floor_divide*-cache"))) == 2


LATE = """
import os, jax, jax.scipy.stats, numpy as np
del os.environ["AUTOPATCH_DISABLE"]
import autopatch
autopatch.install()
print([
    int(jax.nn.one_hot(np.uint8(3), 300).sum()),
    int(jax.numpy.take(np.arange(300), np.int8(-1))),
    int(jax.scipy.stats.expon.ppf(0, 7)),
])
"""


def test_a_late_install_reaches_the_public_names():
    assert run("-c", LATE, AUTOPATCH_DISABLE="1") == [1, 299, 7]


if __name__ == "__main__":
    print(json.dumps(observe()))
