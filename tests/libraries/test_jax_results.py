"""The jax patches give the right result for the whole kind of input that each bug touches."""

import dataclasses

import pytest

jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
np = pytest.importorskip("numpy")
scipy = pytest.importorskip("scipy")
stats = pytest.importorskip("jax.scipy.stats")


@pytest.fixture
def x64():
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", False)


def normal(*shape, dtype="float32"):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(dtype)


def assert_close(got, expected, tolerance=1e-5):
    assert got.shape == np.shape(expected)
    np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.slow
@pytest.mark.parametrize("window, left, right", [((2, 1), 2, 1), (1, 1, 1), ((0, 0), 0, 0)])
def test_attention_window_equals_its_mask(window, left, right):
    query, memory = normal(2, 5, 4, 3), normal(2, 7, 2, 3)
    distance = np.arange(7) - np.arange(5)[:, None]
    mask = ((distance >= -left) & (distance <= right))[None, None]

    def output_and_gradient(**masking):
        def attend(query):
            return jax.nn.dot_product_attention(query, memory, memory, **masking)

        return jax.jit(lambda q: (attend(q), jax.grad(lambda q: attend(q).sum())(q)))(query)

    expected = output_and_gradient(mask=mask)
    for got, wanted in zip(output_and_gradient(local_window_size=window), expected, strict=True):
        assert_close(got, wanted)


@pytest.mark.slow
@pytest.mark.parametrize(
    "total",
    [
        lambda x: x.sum(initial=10),
        lambda x: x.sum(1, None, None, True, 10),
        lambda x: x.sum(axis=(0, 1), initial=-3, dtype="float16"),
        lambda x: x.sum(0, where=np.array([True, False, True]), initial=7),
        lambda x: x[:0].sum(initial=4),
        lambda x: x.sum(initial=None) if isinstance(x, jax.Array) else x.sum(),
        lambda x: np.sum(x, initial=10),
    ],
)
def test_sum_method_starts_from_initial(total):
    x = np.arange(6, dtype="int32").reshape(2, 3)
    assert_close(total(jnp.asarray(x)), total(x))
    assert_close(jax.jit(total)(x), total(x))


@pytest.mark.slow
def test_sum_method_takes_a_traced_initial():
    x = jnp.ones((2, 3))
    assert jax.vmap(lambda row, i: row.sum(initial=i))(x, jnp.array([1.0, 2])).tolist() == [4, 5]
    assert jax.grad(lambda i: x.sum(0, initial=i).sum())(1.0) == 3


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["int32", "int8", "uint8"])
@pytest.mark.parametrize("in_axes", [(None, 0), (0, None), (0, 0)])
def test_gradient_of_vmapped_slice_follows_the_clamped_start(in_axes, dtype):
    def window(x, start):
        return jax.lax.dynamic_slice(x, (start, start), (2, 3))

    x = normal(3, 5, 6) if in_axes[0] == 0 else normal(5, 6)
    starts = np.array([1, 4, 99] if in_axes[1] == 0 else 99, dtype)
    expected = np.zeros((3, 5, 6))
    for row, start in zip(expected, np.broadcast_to(starts, 3), strict=True):
        row[min(start, 3) :, min(start, 3) :][:2, :3] = 1
    got = jax.jit(jax.grad(lambda x: jax.vmap(window, in_axes)(x, starts).sum()))(x)
    assert_close(got, expected if in_axes[0] == 0 else expected.sum(0))


@pytest.mark.slow
def test_expon_ppf_shifts_and_scales_the_quantile():
    q = np.array([[-0.1], [0], [0.3], [0.999], [1], [1.5]], "float32")
    loc, scale = np.array([-2, 0, 5]), np.array([0.5, 3, 1])
    expected = scipy.stats.expon.ppf(q, loc, scale)
    assert_close(stats.expon.ppf(q, loc, scale), expected)
    assert_close(jax.jit(stats.expon.ppf)(scale=scale, q=q, loc=loc), expected)
    gradients = jax.grad(stats.expon.ppf, (0, 1, 2))(0.5, 0.0, 2.0)
    assert_close(np.array(gradients), [4, 1, np.log(2)])
    assert_close(jax.grad(stats.expon.ppf, 1)(0.5, 0.0), 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"axis": 0}, {"axis": (1, 2)}, {"where": np.arange(16) > 2}]
)
def test_standardize_is_finite_for_a_large_mean(options):
    x = 1000 + normal(16, 16, 16) / 1000
    assert np.isfinite(jax.nn.standardize(x, **options)).all()
    assert np.isfinite(jax.grad(lambda x: jax.nn.standardize(x, **options).sum())(x)).all()


@pytest.mark.skipif(jax.__version_info__ >= (0, 8, 2), reason="upstream's fix clips every variance")
def test_standardize_keeps_a_nan_that_rounding_did_not_cause():
    assert np.isnan(jax.nn.standardize(np.float32([-1, 0, 1]), mean=5.0)).all()
    assert np.isnan(jax.nn.standardize(np.uint8([100, 200]))).all()


@pytest.mark.skipif(jax.__version_info__ >= (0, 8, 2), reason="upstream's fix only clips")
@pytest.mark.parametrize("dtype, mean", [("float32", 10_000), ("float16", 100), ("bfloat16", 10)])
def test_standardize_is_accurate_for_a_large_mean(dtype, mean):
    x = jnp.asarray(mean + normal(64, 16), dtype)
    expected = scipy.stats.zscore(np.float64(x), axis=-1)
    assert_close(np.float32(jax.nn.standardize(x)), expected, 3e-2)


@pytest.mark.slow
def test_lowering_standardize_gives_the_fixed_program():
    x = 1000 + normal(64, 16) / 1000
    assert np.isfinite(jax.nn.standardize.lower(x, -1).compile()(x)).all()


def make_layer():
    fields = [("weight", float), ("a", str), ("scratch", object, None), ("spare", int, 0)]
    return dataclasses.make_dataclass("Layer", fields)


@pytest.mark.parametrize(
    "dropped",
    [
        ["scratch", "spare"],
        {"scratch", "spare"},
        iter(["scratch", "spare"]),
        [("scratch", "spare")],
        [["scratch"], "spare"],
    ],
)
def test_register_dataclass_drops_fields_by_their_whole_names(dropped):
    layer = jax.tree_util.register_dataclass(make_layer(), iter(["weight"]), ["a"], dropped)
    assert jax.tree.map(lambda w: 2 * w, layer(1.5, "dense", [7], 1)) == layer(3.0, "dense")


def test_register_dataclass_still_names_a_field_that_is_missing():
    with pytest.raises(ValueError, match=r"Missing fields: \{'spare'\}"):
        jax.tree_util.register_dataclass(make_layer(), ["weight"], ["a"], drop_fields=["scratch"])


def rotations(angles, dtype):
    return np.array([[[0, angle], [-angle, 0]] for angle in angles], dtype)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_expm_is_accurate_just_below_each_doubling(dtype):
    batch = rotations([7.8, 15.6, 31.3], dtype)
    assert_close(jax.scipy.linalg.expm(batch), scipy.linalg.expm(batch.astype(complex)), 2e-5)


@pytest.mark.slow
def test_expm_is_accurate_in_double_precision(x64):
    matrix = np.diag([21.4, 1])
    got = jax.scipy.linalg.expm(matrix, upper_triangular=True)
    assert_close(got, np.diag(np.exp([21.4, 1])), 1e-12)


@pytest.mark.slow
def test_expm_is_accurate_for_dense_matrices_of_any_norm():
    dense = normal(100, 6, 6) * np.linspace(0.2, 6, 100, dtype="float32")[:, None, None]
    batch = np.concatenate([dense, dense + dense.mT, dense - dense.mT, np.triu(dense)])
    expected = scipy.linalg.expm(batch.astype(float))
    errors = abs(np.asarray(jax.scipy.linalg.expm(batch)) - expected).max((1, 2))
    assert (errors / abs(expected).max((1, 2))).max() < 2e-4


@pytest.mark.slow
def test_expm_has_an_accurate_gradient():
    def corner(t):
        return jax.scipy.linalg.expm(jnp.diag(jnp.array([t, 0])))[0, 0]

    assert_close(jax.vmap(jax.grad(corner))(np.array([0, 15.6])), np.exp([0, 15.6]), 1e-4)


def test_expm_keeps_its_limit_on_squarings():
    batch = rotations([31, 32], "float32")  # Two squarings used to reach 3.93 * 2**3.
    for expm in (jax.scipy.linalg.expm, lambda A, **k: [jax.scipy.linalg.expm(a, **k) for a in A]):
        within, beyond = expm(batch, max_squarings=2)
        assert_close(within, scipy.linalg.expm(batch[0].astype(float)), 2e-5)
        assert np.isnan(beyond).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "dtype, length, mode",
    [
        ("int8", 128, None),
        ("int8", 300, "fill"),
        ("int8", 300, "wrap"),
        ("int16", 70_000, None),
        ("uint8", 300, "wrap"),
    ],
)
def test_take_counts_narrow_indices_from_the_end(dtype, length, mode):
    table = np.arange(2 * length, dtype="int32").reshape(2, length)
    indices = np.array([[-1, -128], [0, 127]]).astype(dtype)
    expected = np.take(table, indices, 1)
    assert_close(jnp.take(table, indices, 1, None, mode), expected, 0)
    by_method = jax.jit(lambda a, i: a.take(indices=i, axis=-1, mode=mode))
    assert_close(by_method(table, indices), expected, 0)


@pytest.mark.slow
def test_take_counts_from_the_end_of_a_flattened_array():
    assert jnp.take(np.arange(400).reshape(20, 20), np.int8(-1)) == 399


@pytest.mark.parametrize("dtype, length", [("int8", 300), ("int16", 70_000)])
def test_every_way_of_indexing_counts_narrow_indices_from_the_end(dtype, length):
    def ways(x, index):
        pair = jnp.stack([index, index - 1])
        return [
            x[index],
            x[pair],
            x[:, None][index, 0],
            x.at[index].set(0)[-2:],
            x.at[pair].add(1)[-3:],
            jax.lax.dynamic_index_in_dim(x, index),
            jax.lax.dynamic_slice(x, pair[1:], (2,)),
            jax.lax.dynamic_update_index_in_dim(x, 0, index, 0)[-2:],
            jax.vmap(lambda each: jax.lax.dynamic_slice_in_dim(x, each, 1))(pair),
        ]

    x = jnp.arange(length)
    got, expected = (jax.jit(ways)(x, np.array(-1, each)) for each in (dtype, "int32"))
    assert [each.tolist() for each in got] == [each.tolist() for each in expected]
    assert x[np.dtype(dtype).type(-1)] == x[jnp.array(-1, dtype)] == length - 1


COUNTS = np.array([[[1, 2, 0], [0, 0, 4]], [[1, 1, 0], [2, 1, 1]]], "int32")


@pytest.mark.slow
@pytest.mark.parametrize("n", [3, 13, np.array([3, 4]), np.array([[2], [4]])])
@pytest.mark.parametrize("p", [[0.25, 0.25, 0.5], [[0.25, 0.25, 0.5], [0.5, 0.25, 0.25]]])
def test_multinomial_checks_each_row(n, p):
    got = jax.jit(stats.multinomial.pmf)(COUNTS, n, np.array(p))
    assert_close(got, scipy.stats.multinomial.pmf(COUNTS, n, p))


@pytest.mark.slow
def test_multinomial_still_refuses_a_list():
    with pytest.raises(TypeError, match="requires ndarray"):
        stats.multinomial.logpmf(COUNTS, 3, [0.25, 0.25, 0.5])


@pytest.mark.slow
def test_multinomial_batch_has_a_gradient():
    p = np.array([0.25, 0.25, 0.5])
    got = jax.grad(lambda p: stats.multinomial.logpmf(COUNTS[:, 1], n=4, p=p).sum())(p)
    assert_close(got, COUNTS[:, 1].sum(0) / p)


@pytest.mark.slow
@pytest.mark.parametrize("loc, scale", [(0, 1), (np.uint8(3), np.uint8(2)), (-1.5, np.ones(1) / 2)])
def test_norm_isf_keeps_small_probabilities(loc, scale):
    q = np.array([0, 1e-30, 1e-8, 0.5, 0.9, 1, 2], "float32")
    got = jax.jit(stats.norm.isf)(q, loc, scale=scale)
    assert_close(got, scipy.stats.norm.isf(q.astype(float), loc, scale))


def test_norm_isf_keeps_small_probabilities_in_double_precision(x64):
    assert_close(stats.norm.isf(1e-300), scipy.stats.norm.isf(1e-300), 1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, options",
    [
        ("dct", {"n": 6, "axis": 0, "norm": "ortho"}),
        ("idct", {"axis": 1}),
        ("dctn", {"axes": (0, 2)}),
        ("dctn", {"norm": "ortho"}),
        ("idctn", {"s": (2, 5), "axes": (1, 2)}),
    ],
)
def test_cosine_transforms_take_complex_input(name, options, x64):
    x = normal(3, 4, 5) + 1j * normal(3, 4, 5, dtype=float)[::-1]
    got = jax.jit(lambda x: getattr(jax.scipy.fft, name)(x=x, **options))(x)
    assert got.dtype == "complex128"
    assert_close(got, getattr(scipy.fft, name)(x, **options), 1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_geometric_sample_is_one_where_the_draw_is_zero(dtype):
    key, shape = jax.random.key(46), (10_000,)
    is_zero = np.asarray(jax.random.uniform(key, shape, dtype)) == 0
    samples = np.asarray(
        jax.jit(lambda p: jax.random.geometric(key, p, shape))(jnp.ones((), dtype) / 2)
    )
    assert is_zero.any()
    assert (samples[is_zero] == 1).all()
    assert samples.max() < 200


@pytest.mark.slow
def test_geometric_uses_its_key_once():
    with jax.debug_key_reuse(True):
        assert jax.jit(lambda key: jax.random.geometric(key, 1.0))(jax.random.key(0)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_floor_division_by_zero_is_infinite(dtype):
    x, y = np.array([[1], [-2], [0], [np.inf]]), np.array([0.0, -0.0, 3])
    with np.errstate(all="ignore"):
        expected = divmod(x, y)
    x, y = jnp.asarray(x, dtype), jnp.asarray(y, dtype)
    assert_close((x // y).astype("float32"), expected[0], 0)
    for got, wanted in zip(divmod(x, y), expected, strict=True):
        assert_close(got.astype("float32"), wanted, 0)


@pytest.mark.slow
def test_floor_division_keeps_a_zero_gradient():
    y = np.array([0, 1e-30, 2], "float32")
    gradients = jax.grad(lambda x, y: (x // y).sum(), (0, 1))(np.ones_like(y), y)
    assert not np.any(gradients)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(jax.sharding, "use_abstract_mesh"), reason="no explicit sharding")
def test_floor_division_of_a_sharded_array_by_a_replicated_one_stays_sharded():
    sharding = jax.sharding
    mesh = sharding.AbstractMesh((2,), ("rows",), axis_types=(sharding.AxisType.Explicit,))
    by_rows, replicated = (
        jax.ShapeDtypeStruct((4, 2), "float32", sharding=sharding.NamedSharding(mesh, spec))
        for spec in (sharding.PartitionSpec("rows", None), sharding.PartitionSpec())
    )
    with sharding.use_abstract_mesh(mesh):
        (quotient,) = jax.make_jaxpr(jnp.floor_divide)(by_rows, replicated).out_avals
    assert quotient.sharding.spec == by_rows.sharding.spec


@pytest.mark.slow
def test_argpartition_method_equals_the_function():
    x = jnp.asarray(normal(4, 5))
    assert_close(x.argpartition(1, 0), jnp.argpartition(x, 1, 0), 0)
    assert_close(jax.vmap(lambda row: row.argpartition(kth=2))(x), jnp.argpartition(x, 2), 0)


@pytest.mark.slow
@pytest.mark.parametrize("dtype, groups", [("bfloat16", 1), ("float16", 2)])
def test_widening_convolution_has_gradients_in_the_operands_type(dtype, groups):
    def loss(signal, kernel):
        output = jax.lax.conv_general_dilated(
            signal,
            kernel,
            (2,),
            "SAME",
            feature_group_count=groups,
            preferred_element_type="float32",
        )
        return (output**2).sum()

    signals, kernel = (
        jnp.asarray(normal(3, 1, 2, 7), dtype),
        jnp.asarray(normal(4, 2 // groups, 3), dtype),
    )
    gradients = jax.jit(jax.vmap(jax.grad(loss, (0, 1)), (0, None)))
    expected = gradients(signals.astype("float32"), kernel.astype("float32"))
    for got, wanted in zip(gradients(signals, kernel), expected, strict=True):
        assert got.dtype == dtype
        assert_close(got.astype("float32"), wanted, 1e-2)


@pytest.mark.slow
def test_padded_queries_give_zeros_without_key_lengths():
    x, lengths = normal(2, 5, 2, 3), np.array([2, 4], "int32")
    attend = jax.jit(lambda **k: jax.nn.dot_product_attention(x, x, x, is_causal=True, **k))
    is_real = (np.arange(5) < lengths[:, None])[:, :, None, None]
    assert_close(attend(query_seq_lengths=lengths), attend() * is_real)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["log_softmax", "softmax", "logsumexp"])
@pytest.mark.parametrize("where", [None, np.arange(100_000) >= 1000])
def test_float16_sums_over_a_large_vocabulary_do_not_overflow(name, where):
    logits = (normal(2, 100_000) * [[0.01], [3]]).astype("float16")

    def first_and_gradient(x):
        def last(x):
            return getattr(jax.nn, name)(x, axis=-1, where=where).reshape(2, -1)[:, -1]

        return last(x), jax.grad(lambda x: last(x).sum())(x)

    got, expected = (jax.jit(first_and_gradient)(logits.astype(t)) for t in ("float16", "float32"))
    for each, wanted in zip(got, expected, strict=True):
        assert each.dtype == "float16"
        np.testing.assert_allclose(np.float32(each), wanted, rtol=2e-2, atol=2e-7)


@pytest.mark.slow
def test_logsumexp_gives_masked_elements_no_gradient():
    x, where = (
        np.float32([[1, 1000, np.nan, 1], [-200, 5, np.inf, -200]]),
        np.array([1, 0, 0, 1], bool),
    )
    got = jax.grad(lambda x: jax.nn.logsumexp(x, 1, where=where).sum())(x)
    assert_close(got, [[0.5, 0, 0, 0.5]] * 2)


@pytest.mark.slow
@pytest.mark.parametrize("dtype, lowest", [("bfloat16", -60), ("float16", -9), ("float32", -60)])
def test_expm1_has_a_gradient_far_below_zero(dtype, lowest):
    x = jnp.linspace(lowest, 2, 200).astype(dtype)
    got = jax.vmap(jax.grad(jnp.expm1))(x)
    assert got.dtype == dtype
    np.testing.assert_allclose(np.float32(got), np.exp(np.float32(x)), rtol=0.08)


@pytest.mark.slow
def test_gelu_has_a_finite_gradient_for_every_float16():
    x = np.arange(2**16, dtype="uint16").view("float16")
    x = x[np.isfinite(x)]
    got = np.asarray(jax.jit(jax.vmap(jax.grad(jax.nn.gelu)))(x))
    assert np.isfinite(got).all()
    assert (got[abs(x) > 10] == (x[abs(x) > 10] > 0)).all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:jax.nn.one_hot input should be integer")
@pytest.mark.parametrize(
    "labels, classes",
    [
        (np.uint8([3, 255]), 600),
        (np.int8([-1, 3]), 256),
        (np.int16([1]), 70_000),
        (np.array([256], jnp.bfloat16), 300),
    ],
)
def test_one_hot_marks_only_the_label(labels, classes):
    got = jax.jit(lambda x: jax.nn.one_hot(x, num_classes=classes, axis=0))(labels)
    assert_close(got, np.arange(classes)[:, None] == labels.astype(int), 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "dtype, density", [("bfloat16", False), ("float16", False), ("bfloat16", True)]
)
def test_histogram_counts_beyond_the_precision_of_its_values(dtype, density):
    x = jnp.asarray(normal(20_000), dtype)
    got, edges = jax.jit(lambda x: jnp.histogram(x, 4, (-2, 2), density=density))(x)
    assert got.dtype == edges.dtype == dtype
    assert_close(np.float32(got), np.histogram(np.float32(x), 4, (-2, 2), density=density)[0], 1e-2)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["int8", "int32", "uint8"])
def test_partition_puts_the_smallest_integer_first(dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.max, 3, limits.min, 1, limits.min], dtype)
    for got in (jnp.partition(x, 2), x[np.asarray(jnp.argpartition(x, 2))]):
        assert got[:3].tolist() == [limits.min, limits.min, 1]
        assert sorted(got.tolist()) == sorted(x.tolist())


@pytest.mark.slow
def test_pad_gives_corners_the_value_of_the_later_axis():
    x, widths = normal(2, 1, 3), ((1, 2), (0, 1), (2, 1))
    assert_close(
        jnp.pad(x, widths, constant_values=(1, 2)), np.pad(x, widths, constant_values=(1, 2))
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "counts", [np.uint8([200, 200, 1]), np.int8([100, 100, 7]), np.int16([30_000] * 3)]
)
def test_repeat_takes_counts_that_add_up_beyond_their_type(counts):
    x, expected = np.arange(3), np.repeat(np.arange(3), counts)
    traced = jax.jit(lambda counts: jnp.repeat(x, counts, total_repeat_length=len(expected)))
    assert_close(traced(counts), expected, 0)


@pytest.mark.slow
def test_rayleigh_sample_is_zero_where_the_draw_is_zero():
    key, shape = jax.random.key(0), (4000,)
    is_zero = np.asarray(jax.random.uniform(key, shape, "bfloat16")) == 0
    samples = np.float32(jax.random.rayleigh(key, 2.0, shape, "bfloat16"))
    assert is_zero.any()
    assert ((samples == 0) == is_zero).all()


@pytest.mark.slow
@pytest.mark.parametrize("weight", [None, 0.25])
def test_histogram_of_float32_counts_beyond_its_precision(weight):
    size = 2**24 + 2**22
    weights = None if weight is None else jnp.full(size, weight, "float32")
    counts, _ = jax.jit(jnp.histogram)(jnp.ones(size), np.float32([0, 2, 3]), weights=weights)
    assert counts.tolist() == [size * (weight or 1), 0]


@pytest.mark.slow
def test_histogram_of_float16_has_a_density_when_the_total_overflows():
    x = np.linspace(0, 1, 100_000).astype("float16")
    got, _ = jnp.histogram(x, np.linspace(0, 1, 65).astype("float16"), density=True)
    assert_close(np.float32(got), np.ones(64), 3e-2)


@pytest.mark.slow
def test_vmapped_rows_of_a_sparse_matrix_and_a_clamped_gather():
    sparse = pytest.importorskip("jax.experimental.sparse")
    dense = normal(3, 4)
    matrix, rows = sparse.BCOO.fromdense(dense), np.array([0, 2])
    if jax.__version_info__ >= (0, 9):
        pytest.skip("upstream's own fix refuses this")
    got = sparse.sparsify(lambda m: jax.vmap(lambda i: m[i])(rows))(matrix)
    assert_close(got.todense(), dense[rows], 0)
    clamped = sparse.sparsify(lambda m: m.at[np.array([-4, 7])].get(mode="clip"))(matrix)
    assert_close(clamped.todense(), dense[rows], 0)


def test_heaviside_packbits_and_lstsq_agree_with_numpy():
    x = np.float32([np.nan, -1, 0, 2])
    assert_close(jax.jit(jnp.heaviside)(x, 0.5), np.heaviside(x, 0.5), 0)
    bits = np.int8([[1, -1, 0], [-128, 0, 5]])
    assert_close(jnp.packbits(bits, 1, "little"), np.packbits(bits, 1, "little"), 0)
    solution, _, rank, _ = jnp.linalg.lstsq(np.diag([2.0, 0]), np.ones(2), rcond=0)
    assert (solution.tolist(), rank) == ([0.5, 0], 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cumsum", "cumprod", "nancumsum"])
@pytest.mark.parametrize("dtype", [bool, "bool", np.bool_, jnp.bool_])
def test_running_booleans_agree_with_numpy(name, dtype):
    x = np.float32([[0.5, 1, -1, 0], [0, 2**16, 2**16, -0.25]])
    assert_close(getattr(jnp, name)(x, 1, dtype), getattr(np, name)(x, 1, bool), 0)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16"])
def test_the_largest_segment_id_of_a_type_has_a_segment(dtype):
    last = np.iinfo(dtype).max
    sums = jax.ops.segment_sum(np.float32([1, 2, 3]), np.array([last, 0, last], dtype))
    assert (len(sums), sums[0], sums[-1]) == (last + 1, 2, 4)


@pytest.mark.slow
def test_ldexp_has_its_slope_everywhere():
    x, exponents = np.float32([0, -0.0, 1.5, -3]), np.int32([3, -2, 5, 0])
    assert_close(jax.vmap(jax.grad(jnp.ldexp))(x, exponents), 2.0**exponents)


@pytest.mark.slow
@pytest.mark.parametrize(
    "dtype, tolerance", [("float32", 1e-3), ("float64", 1e-7), ("float16", 5e-2)]
)
def test_t_logpdf_is_accurate_for_any_df(x64, dtype, tolerance):
    df = np.geomspace(1, min(1e12, float(np.finfo(dtype).max) / 2), 60).astype(dtype)
    x, loc, scale = (np.array(each, dtype) for each in (0.5, -1, 2))
    got = stats.t.logpdf(x, df, loc, scale)
    assert got.dtype == dtype
    assert_close(np.float64(got), scipy.stats.t.logpdf(0.5, np.float64(df), -1, 2), tolerance)


@pytest.mark.slow
@pytest.mark.parametrize("dtype, lowest", [("float32", -12), ("bfloat16", -4)])
def test_exact_gelu_is_accurate_far_below_zero(dtype, lowest):
    x = jnp.linspace(lowest, 2, 200).astype(dtype)
    expected = np.float64(x) * scipy.stats.norm.cdf(np.float64(x))
    np.testing.assert_allclose(np.float64(jax.nn.gelu(x, False)), expected, rtol=0.15)


STATISTICS = {
    "norm": jnp.linalg.norm,
    "norms of rows": lambda x: jnp.linalg.norm(x, axis=-1, keepdims=True),
    "matrix norm": jnp.linalg.matrix_norm,
    "cubic norms": lambda x: jnp.linalg.vector_norm(x, axis=1, ord=3),
    "std": lambda x: x.std(1, ddof=1),
    "nanstd": lambda x: jnp.nanstd(x, 1, where=np.arange(x.shape[1]) > 2),
    "nanmean": lambda x: jnp.nanmean(x.at[0, 0].set(np.nan), 1),
    "average": lambda x: jnp.average(x, 1, abs(x)),
    "average by shared weights": lambda x: jnp.average(x, 1, abs(x[0])),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STATISTICS)
def test_float16_statistics_and_their_gradients_are_those_of_float32(name):
    # One row overflows, one underflows, and one is healthy.
    x = jnp.asarray((normal(3, 400) + 1) * [[400], [1e-4], [0.25]], "float16")

    @jax.jit
    def result_and_gradient(x):
        return STATISTICS[name](x), jax.grad(lambda x: STATISTICS[name](x).sum())(x)

    (got, slope), (wanted, true_slope) = map(result_and_gradient, (x, x.astype("float32")))
    assert got.dtype == slope.dtype == "float16"
    np.testing.assert_allclose(np.float32(got), wanted, rtol=2e-2)
    np.testing.assert_allclose(np.float32(slope), true_slope, rtol=5e-2, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("dtype, length", [("float16", 70_000), ("bfloat16", 5000)])
def test_nanmean_of_a_long_half_precision_row(dtype, length):
    assert_close(np.float32(jnp.nanmean(jnp.full(length, 0.3, dtype))), 0.3, 4e-3)
