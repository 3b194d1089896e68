"""flax's helpers for several devices work on a jax that withdrew what they call."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("flax")

TWO_DEVICES = """
import jax, numpy as np
withdrawn = tuple(map(int, jax.__version__.split(".")[:2])) >= (0, 10)
assert not (withdrawn and hasattr(jax, "device_put_replicated")), "restored without flax"

from flax import jax_utils

tree = jax_utils.replicate({"w": np.arange(3.0), "step": 1})
assert tree["w"].tolist() == [[0, 1, 2]] * 2 and len(tree["w"].devices()) == 2
assert jax_utils.unreplicate(jax.pmap(lambda t: t["w"] + t["step"])(tree)).tolist() == [1, 2, 3]

batches = [np.arange(4).reshape(2, 2) + start for start in range(3)]
prefetched = list(jax_utils.prefetch_to_device(iter(batches), 2))
assert np.array_equal(prefetched, batches) and len(prefetched[0].devices()) == 2
"""


def test_replicate_and_prefetch_spread_over_devices_and_jax_alone_is_left_as_it_is():
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"}
    command = [sys.executable, "-c", TWO_DEVICES]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
