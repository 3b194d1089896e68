"""python jax_transformed.py TRANSFORMATION: what each patched function gives under it, as JSON.

Each call takes the patched code's path, with arguments that do not meet the bug.
"""

import contextlib
import dataclasses
import json
import os
import sys
import warnings

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, nn, random
from jax.scipy import fft, linalg, stats
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from tools.same_bits import fingerprint


def normal(*shape, dtype="float32"):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(jnp.dtype(dtype))


@dataclasses.dataclass
class Layer:
    weight: object
    s: object = None


def through_a_dataclass(x):
    if jax.tree_util.all_leaves([Layer(x)]):
        jax.tree_util.register_dataclass(Layer, ["weight"], [], drop_fields=["s"])
    return jax.tree.map(jnp.sin, Layer(x)).weight


def attend(x, **options):
    return nn.dot_product_attention(x, x, x, **options)


KEY = np.uint32([0, 7])
X, HALF, ROWS = normal(4, 6), normal(4, 6, dtype="float16"), np.int32([0, 2])
EXACT = np.array([0.5, 0.25, 0.25, 0], jnp.bfloat16)
# Each name starts with that of a patch. A value is a function and its arguments.
CALLS = {
    "array_argpartition_crash": (lambda x: x.argpartition(1), X),
    "array_sum_ignores_initial": (lambda x: x.sum(0, initial=0), X),
    "attention_local_window_ignored": (
        lambda x: attend(x, local_window_size=4),
        normal(2, 4, 1, 2),
    ),
    "attention_query_padding_leaks": (
        lambda x, lengths: attend(x, query_seq_lengths=lengths),
        *(normal(2, 4, 1, 2), np.int32([4, 4])),
    ),
    "categorical_bfloat16_biased": (
        lambda logits, key: random.categorical(key, logits),
        *(np.where(np.eye(4), 0, -np.inf).astype(jnp.bfloat16), KEY),
    ),
    "choice_draws_zero_probability": (
        lambda p, key: random.choice(key, p.shape[0], (8,), p=p),
        *(np.float32([0.3, 0, 0.5, 0.2]), KEY),
    ),
    "conv_grad_preferred_element_type": (
        lambda x: lax.conv(x, x, (1,), "SAME"),
        normal(2, 2, 4),
    ),
    "cumsum_to_bool_cancels": (lambda x: (jnp.cumsum(x, 1), jnp.cumsum(x, 1, bool)), abs(X) + 1),
    "dct_complex_input": (fft.dct, X),
    "dynamic_slice_vmap_grad_out_of_range": (lambda x, i: jax.vmap(lambda i: x[i])(i), X, ROWS),
    "expm1_gradient_vanishes": (jnp.expm1, X),
    "expm1_gradient_vanishes, elu": (nn.elu, HALF),
    "expm_too_few_squarings": (linalg.expm, normal(4, 4) / 4),
    "expon_ppf_loc_scale": (lambda q: stats.expon.ppf(q), np.float32([0.1, 0.9])),
    "float16_statistics_overflow, average": (lambda x, w: jnp.average(x, 1, w), HALF, abs(HALF)),
    "float16_statistics_overflow, nanmean": (lambda x: jnp.nanmean(x, 0), HALF),
    "float16_statistics_overflow, norm": (jnp.linalg.norm, HALF),
    "float16_statistics_overflow, norm of float32": (jnp.linalg.norm, X),
    "float16_statistics_overflow, rows": (lambda x: jnp.linalg.vector_norm(x, axis=1), HALF),
    "float16_statistics_overflow, std": (lambda x: (x.std(1), jnp.nanstd(x, 1)), HALF),
    "float_floor_divide_by_zero": (lambda x, y: divmod(x, y), X, X[::-1]),
    "gamma_sampler_in_shard_map": (lambda a, key: random.gamma(key, a), np.float32([0.5, 2]), KEY),
    "gelu_exact_negative_tail": (lambda x: nn.gelu(x, False), X),
    "gelu_float16_nan_gradient": (nn.gelu, HALF),
    "geometric_sample_int_max": (
        lambda p, key: random.geometric(key, p),
        np.float32([0.3, 1]),
        KEY,
    ),
    "half_precision_probabilities_biased": (lambda p, key: random.bernoulli(key, p), EXACT, KEY),
    "half_precision_probabilities_biased, choice": (
        lambda p, key: random.choice(key, p.shape[0], (8,), p=p),
        *(EXACT, KEY),
    ),
    "heaviside_hides_nan": (jnp.heaviside, X, X),
    "histogram_half_precision_saturates": (
        lambda x, edges: jnp.histogram(x, edges, density=True),
        *(normal(300, dtype="bfloat16"), np.array([-4, 0, 1, 4], jnp.bfloat16)),
    ),
    "ldexp_gradient_at_zero": (jnp.ldexp, X, np.full((4, 6), 3, "int32")),
    "log_softmax_float16_large_vocabulary": (
        lambda x: (nn.log_softmax(x), nn.softmax(x), nn.logsumexp(x, 1)),
        normal(2, 70_000, dtype="float16"),
    ),
    "logsumexp_masked_nan_gradient": (lambda x, mask: nn.logsumexp(x, where=mask), X, X > -1),
    "lstsq_zero_matrix": (jnp.linalg.lstsq, X, X[:, 0]),
    "map_batch_larger_than_sharded_input": (lambda x: lax.map(jnp.sin, x, batch_size=8), X),
    "matrix_rank_rtol_absolute": (lambda x: jnp.linalg.matrix_rank(x, rtol=x[0, 0] * 0), X),
    "multinomial_logpmf_batched": (
        lambda p, counts: stats.multinomial.logpmf(counts, counts.sum(), p),
        *(np.float32([0.25, 0.75]), np.int32([1, 2])),
    ),
    "norm_isf_small_probability": (stats.norm.isf, np.linspace(0.1, 0.9, 64, dtype="float32")),
    "one_hot_narrow_labels": (lambda labels: nn.one_hot(labels, 300), np.uint8([50, 255])),
    "packbits_drops_negatives": (jnp.packbits, X > 0),
    "pad_constant_corners": (lambda x: jnp.pad(x, ((0, 0), (1, 2)), constant_values=(1, 2)), X),
    "partition_loses_smallest_integer": (lambda x: jnp.partition(x, 1), np.int8([3, 1, 2, 9])),
    "randint_narrow_biased": (
        lambda high, key: random.randint(key, (3, 2), high * 0, high, "uint8"),
        *(np.int32([10, 128]), KEY),
    ),
    "rayleigh_sample_infinite": (lambda scale, key: random.rayleigh(key, scale), abs(X), KEY),
    "register_dataclass_drop_fields": (through_a_dataclass, X),
    "repeat_narrow_counts": (
        lambda x, counts: jnp.repeat(x, counts, 0, total_repeat_length=6),
        *(X, np.uint8([1, 2, 0, 3])),
    ),
    "segment_count_wraps": (jax.ops.segment_sum, X, np.uint8([0, 2, 2, 1])),
    "standardize_nan_large_mean": (nn.standardize, X),
    "t_logpdf_large_df": (stats.t.logpdf, X, abs(X) + 1),
    "take_narrow_negative_index": (
        lambda x, i: (jnp.take(x, i), lax.dynamic_slice(x, (i[0],), (2,))),
        *(normal(300), np.int8([5, 100])),
    ),
    "wald_large_mean": (lambda mean, key: random.wald(key, mean), abs(X) + 0.1, KEY),
}


def is_float(value):
    return jnp.issubdtype(value.dtype, jnp.floating)


def of_the_first(function, first, *rest):
    """A function of the first argument alone, whose results are all floats."""
    return lambda x: [each for each in jax.tree.leaves(function(x, *rest)) if is_float(each)]


def twice(arguments):
    return [np.stack([each, each]) for each in arguments]


def gradient(function, *arguments):
    results, pull_back = jax.vjp(of_the_first(function, *arguments), arguments[0])
    return results, pull_back([normal(*each.shape, dtype=each.dtype) for each in results])


def tangent(function, *arguments):
    return jax.jvp(of_the_first(function, *arguments), arguments[:1], arguments[:1])


def second_derivative(function, *arguments):
    return tangent(lambda *inner: gradient(function, *inner)[1], *arguments)


def jet(function, *arguments):
    from jax.experimental.jet import jet

    first = jnp.asarray(arguments[0])
    return jet(of_the_first(function, *arguments), (first,), ((first, first),))


def sparsify(function, first, *rest):
    from jax.experimental import sparse

    results = sparse.sparsify(function)(sparse.BCOO.fromdense(first), *rest)
    leaves = jax.tree.leaves(results, is_leaf=lambda each: isinstance(each, sparse.BCOO))
    return [each.todense() if isinstance(each, sparse.BCOO) else each for each in leaves]


def checkify(function, *arguments):
    from jax.experimental import checkify

    error, results = jax.jit(checkify.checkify(function, checkify.all_checks))(*arguments)
    return error.get() is None, results


def shard_map(function, *arguments):
    mapped = getattr(jax, "shard_map", None)
    if mapped is None:
        from jax.experimental.shard_map import shard_map as mapped

    def on_a_device(*blocks):
        results = function(*(block[0] for block in blocks))
        return jax.tree.map(lambda each: each[None], results)

    mesh, split = Mesh(np.array(jax.devices()), ("d",)), PartitionSpec("d")
    return jax.jit(mapped(on_a_device, mesh=mesh, in_specs=split, out_specs=split))(
        *twice(arguments)
    )


def explicit_sharding(function, *arguments):
    """Every argument that is as long as the first is split over two devices."""
    mesh = jax.make_mesh((2,), ("d",), axis_types=(jax.sharding.AxisType.Explicit,))

    def placed(argument):
        is_split = argument is not KEY and len(argument) == len(arguments[0])
        return jax.device_put(argument, NamedSharding(mesh, PartitionSpec(*["d"] * is_split)))

    with (getattr(jax, "set_mesh", None) or jax.sharding.use_mesh)(mesh):
        return jax.jit(function)(*map(placed, arguments))


def export(function, *arguments):
    """With a symbolic length for every argument that is as long as the first."""
    from jax import export

    (length,) = export.symbolic_shape("length", constraints=["length >= 2"])

    def described(argument):
        is_symbolic = argument is not KEY and len(argument) == len(arguments[0])
        shape = (length, *argument.shape[1:]) if is_symbolic else argument.shape
        return jax.ShapeDtypeStruct(shape, argument.dtype)

    return export.export(jax.jit(function))(*map(described, arguments)).call(*arguments)


def under(setting, value=True):
    def transformed(function, *arguments):
        # Eagerly, with the arguments already on the device, and a key of the typed kind.
        placed = [random.wrap_key_data(KEY) if a is KEY else jnp.asarray(a) for a in arguments]
        before = getattr(jax.config, setting)
        jax.config.update(setting, value)
        try:
            return function(*placed)
        finally:
            jax.config.update(setting, before)

    return transformed


def transfer_guard(function, *arguments):
    placed = jax.device_put(arguments)
    with jax.transfer_guard("disallow"):
        return function(*placed)


def x64(function, *arguments):
    wide = [each.astype(float) if each.dtype == "float32" else each for each in arguments]
    jax.config.update("jax_enable_x64", True)
    return jax.jit(function)(*arguments), jax.jit(function)(*wide)


TRANSFORMATIONS = {
    "jit": lambda function, *arguments: jax.jit(function)(*arguments),
    "vmap": lambda function, *arguments: jax.jit(jax.vmap(function))(*twice(arguments)),
    "scan": lambda function, *arguments: lax.map(lambda a: function(*a), twice(arguments)),
    "grad": lambda function, *arguments: jax.jit(lambda *a: gradient(function, *a))(*arguments),
    "jvp": lambda function, *arguments: jax.jit(lambda *a: tangent(function, *a))(*arguments),
    "hessian": lambda f, *arguments: jax.jit(lambda *a: second_derivative(f, *a))(*arguments),
    "checkpoint": lambda function, *arguments: gradient(jax.checkpoint(function), *arguments),
    "jet": jet,
    "sparsify": sparsify,
    "checkify": checkify,
    "shard_map": shard_map,
    "explicit_sharding": explicit_sharding,
    "export": export,
    "transfer_guard": transfer_guard,
    "x64": x64,
    "strict_promotion": under("jax_numpy_dtype_promotion", "strict"),
    "no_rank_promotion": under("jax_numpy_rank_promotion", "raise"),
    "disable_jit": under("jax_disable_jit"),
    "debug_nans": under("jax_debug_nans"),
    "debug_infs": under("jax_debug_infs"),
    "debug_key_reuse": under("jax_debug_key_reuse"),
    "check_tracer_leaks": under("jax_check_tracer_leaks"),
}


def outcome(transformation, function, *arguments):
    try:
        return {"bits": fingerprint(jax.tree.leaves(transformation(function, *arguments)))}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {str(error)[:300]}"}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    transformation = TRANSFORMATIONS[sys.argv[1]]
    with contextlib.redirect_stdout(sys.stderr):
        seen = {name: outcome(transformation, *call) for name, call in CALLS.items()}
    print(json.dumps(seen))
