"""`autopatch impact` says `triggered` for a call that meets a jax bug, and for no healthy one."""

import json
import subprocess
import sys

import pytest

from tools.matrix.environments import ROOT

pytest.importorskip("jax")

PRELUDE = """
import jax, jax.numpy as jnp, numpy as np
from jax import grad, jit, lax, nn, random, vmap
from jax.scipy import fft, linalg, stats
key, x, half = random.key(0), np.ones((1, 4, 1, 2), "float32"), jnp.bfloat16
window = lambda starts: lambda x: vmap(lambda i: lax.dynamic_slice(x, (i,), (2,)))(starts).sum()
masked = grad(lambda x: nn.logsumexp(x, where=np.array([True, False])))
weights = np.random.default_rng(0).random(2 * 10**6, "float32")
spread = np.random.default_rng(0).standard_normal((64, 16)).astype("float32")
"""
# For each patch, a call with an argument that meets its bug, and with one that does not.
CALLS = {
    "array_sum_ignores_initial": ("jnp.ones(2).sum(initial={})", "1", "0"),
    "attention_local_window_ignored": (
        "nn.dot_product_attention(x, x, x, local_window_size={})",
        "1",
        "3",
    ),
    "attention_query_padding_leaks": (
        "nn.dot_product_attention(x, x, x, query_seq_lengths=np.int32([{}]))",
        "3",
        "4",
    ),
    "categorical_bfloat16_biased": ("random.categorical(key, np.ones(3, {}))", "half", "'float32'"),
    "choice_draws_zero_probability": (
        "random.choice(key, len(weights), (20_000,), p=weights * np.tile([{}, 1], 10**6))",
        "0",
        "1",
    ),
    "cumsum_to_bool_cancels": ("jnp.cumsum(np.int8([1, -1]), dtype={})", "bool", "int"),
    "float16_statistics_overflow": ("jnp.linalg.norm(np.float16([{}, 1]))", "300", "200"),
    "gelu_exact_negative_tail": ("nn.gelu({}, approximate=False)", "-6.0", "-3.0"),
    "heaviside_hides_nan": ("jnp.heaviside({}, 0.5)", "np.nan", "0.0"),
    "ldexp_gradient_at_zero": ("{}(lambda x: jnp.ldexp(x, 3))(0.0)", "grad", ""),
    "lstsq_zero_matrix": ("jnp.linalg.lstsq({} * np.eye(2), np.ones(2))", "0", "1"),
    "packbits_drops_negatives": ("jnp.packbits(np.int8([{}]))", "-1", "1"),
    "segment_count_wraps": ("jax.ops.segment_sum(np.ones(1), np.uint8([{}]))", "255", "254"),
    "t_logpdf_large_df": ("stats.t.logpdf(0.0, {})", "1e5", "30.0"),
    "wald_large_mean": ("random.wald(key, {})", "1000.0", "10.0"),
    "dct_complex_input": ("jit(fft.dct)(np.full(2, {}))", "1j", "1.0"),
    "dynamic_slice_vmap_grad_out_of_range": (
        "grad(window(np.array([0, {}])))(np.ones(4))",
        "3",
        "2",
    ),
    "expm1_gradient_vanishes": ("grad(nn.elu)({})", "-20.0", "-2.0"),
    "expm_too_few_squarings": ("linalg.expm(np.diag([{}, 1]))", "15.6", "8.0"),
    "expon_ppf_loc_scale": ("stats.expon.ppf(0.5, np.float32({}))", "1", "0"),
    "float_floor_divide_by_zero": ("jnp.ones(2) // {}", "0.0", "2.0"),
    "gelu_float16_nan_gradient": ("grad(nn.gelu)(np.float16({}))", "148", "147"),
    "geometric_sample_int_max": ("random.geometric(key, {}(0.5), (2000,))", "half", "float"),
    "half_precision_probabilities_biased": ("random.bernoulli(key, half({}))", "0.001", "0.5"),
    "histogram_half_precision_saturates": (
        "jnp.histogram(np.arange(600).astype(half), {})",
        "2",
        "3",
    ),
    "log_softmax_float16_large_vocabulary": (
        "nn.log_softmax(np.linspace(0, {}, 70_000, dtype='float16'))",
        "0.01",
        "9",
    ),
    "logsumexp_masked_nan_gradient": ("masked(np.float32([1, {}]))", "1000", "50"),
    "matrix_rank_rtol_absolute": ("jnp.linalg.matrix_rank(3 * np.eye(2), rtol={})", "0.1", "None"),
    "multinomial_logpmf_batched": (
        "jit(stats.multinomial.logpmf)(np.ones(({}, 2), int), 2, np.full(2, 0.5))",
        "2",
        "1",
    ),
    "norm_isf_small_probability": ("stats.norm.isf({})", "1e-9", "0.025"),
    "one_hot_narrow_labels": ("nn.one_hot(np.uint8([{}]), 300)", "3", "100"),
    "pad_constant_corners": ("jnp.pad(np.eye(2), 1, constant_values=(1, {}))", "2", "1"),
    "partition_loses_smallest_integer": ("jnp.partition(np.int8([1, {}]), 0)", "-128", "-127"),
    "randint_narrow_biased": ("random.randint(key, (2,), 0, {}, 'uint8')", "100", "128"),
    "rayleigh_sample_infinite": ("random.rayleigh(key, 1.0, (2000,), {})", "half", "float"),
    "repeat_narrow_counts": ("jnp.repeat(np.arange(3), np.uint8([200, {}, 1]))", "56", "55"),
    "standardize_nan_large_mean": ("nn.standardize({} + spread)", "10_000", "1"),
    "take_narrow_negative_index": ("jnp.arange(300)[jnp.int8({})]", "-1", "1"),
}
UNDER_JIT = """
jit(lambda x: (nn.standardize(x), x // x, linalg.expm(x), stats.norm.isf(x)))(np.eye(2))
jit(nn.log_softmax)(np.linspace(0, 9, 70_000, dtype='float16'))
jit(grad(lambda x: nn.gelu(nn.elu(x))))(np.float16(1))
jit(lambda i: (jnp.take(np.arange(300), i), nn.one_hot(i, 200), jnp.partition(i, 0)))(np.int8([1]))
jit(lambda key: (random.geometric(key, 0.5), random.rayleigh(key, 1.0)))(key)
jit(lambda x: (jnp.linalg.norm(x), x.std(), jnp.nanmean(x), jnp.average(x, 0, x)))(np.float16([1]))
jit(lambda x: (random.choice(key, 1, p=x), random.wald(key, x), stats.t.pdf(x, x)))(np.ones(1))
"""


def levels(folder, calls, *options):
    script, report = folder / "job.py", folder / "report.json"
    script.write_text(PRELUDE + "\n".join(calls))
    command = [sys.executable, "-m", "autopatch", "impact", *options, "--output", report]
    done = subprocess.run([*command, "--", sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = json.loads(report.read_text())["patches"]
    return {
        row["id"].removeprefix("jax."): row["level"]
        for row in rows
        if row["kind"] == "wrong-result"
    }


def test_every_wrong_result_patch_is_covered():
    paths = (ROOT / "patches/jax").glob("*/patch.py")
    names = {path.parent.name for path in paths if 'kind="wrong-result"' in path.read_text()}
    # A killed worker causes that one, and no argument. It is reached only when an entry is written.
    assert names - set(CALLS) == {"compilation_cache_torn_write"}


@pytest.mark.parametrize("options", [["--observe"], pytest.param([], marks=pytest.mark.slow)])
def test_a_call_that_meets_a_bug_triggers_its_patch(tmp_path, options):
    seen = levels(tmp_path, [call.format(bad) for call, bad, _ in CALLS.values()], *options)
    assert {level for name, level in seen.items() if name in CALLS} == {"triggered"}, seen


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--observe"], []])
def test_healthy_and_traced_calls_trigger_nothing(tmp_path, options):
    calls = [call.format(good) for call, _, good in CALLS.values()]
    seen = levels(tmp_path, [*calls, UNDER_JIT], *options)
    assert "reached" in seen.values()
    assert seen["compilation_cache_torn_write"] == "not-reached"
    assert [name for name, level in seen.items() if level == "triggered"] == []
