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


def test_sum_method_takes_a_traced_initial():
    x = jnp.ones((2, 3))
    assert jax.vmap(lambda row, i: row.sum(initial=i))(x, jnp.array([1.0, 2])).tolist() == [4, 5]
    assert jax.grad(lambda i: x.sum(0, initial=i).sum())(1.0) == 3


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


def test_expon_ppf_shifts_and_scales_the_quantile():
    q = np.array([[-0.1], [0], [0.3], [0.999], [1], [1.5]], "float32")
    loc, scale = np.array([-2, 0, 5]), np.array([0.5, 3, 1])
    expected = scipy.stats.expon.ppf(q, loc, scale)
    assert_close(stats.expon.ppf(q, loc, scale), expected)
    assert_close(jax.jit(stats.expon.ppf)(scale=scale, q=q, loc=loc), expected)
    gradients = jax.grad(stats.expon.ppf, (0, 1, 2))(0.5, 0.0, 2.0)
    assert_close(np.array(gradients), [4, 1, np.log(2)])


@pytest.mark.parametrize(
    "options", [{}, {"axis": 0}, {"axis": (1, 2)}, {"where": np.arange(16) > 2}]
)
def test_standardize_is_finite_for_a_large_mean(options):
    x = 1000 + normal(16, 16, 16) / 1000
    assert np.isfinite(jax.nn.standardize(x, **options)).all()
    assert np.isfinite(jax.grad(lambda x: jax.nn.standardize(x, **options).sum())(x)).all()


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


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_expm_is_accurate_just_below_each_doubling(dtype):
    batch = rotations([7.8, 15.6, 31.3], dtype)
    assert_close(jax.scipy.linalg.expm(batch), scipy.linalg.expm(batch.astype(complex)), 2e-5)


def test_expm_is_accurate_in_double_precision(x64):
    matrix = np.diag([21.4, 1])
    got = jax.scipy.linalg.expm(matrix, upper_triangular=True)
    assert_close(got, np.diag(np.exp([21.4, 1])), 1e-12)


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


def test_take_counts_from_the_end_of_a_flattened_array():
    assert jnp.take(np.arange(400).reshape(20, 20), np.int8(-1)) == 399


COUNTS = np.array([[[1, 2, 0], [0, 0, 4]], [[1, 1, 0], [2, 1, 1]]], "int32")


@pytest.mark.parametrize("n", [3, 13, np.array([3, 4]), np.array([[2], [4]])])
@pytest.mark.parametrize("p", [[0.25, 0.25, 0.5], [[0.25, 0.25, 0.5], [0.5, 0.25, 0.25]]])
def test_multinomial_checks_each_row(n, p):
    got = jax.jit(stats.multinomial.pmf)(COUNTS, n, np.array(p))
    assert_close(got, scipy.stats.multinomial.pmf(COUNTS, n, p))


def test_multinomial_still_refuses_a_list():
    with pytest.raises(TypeError, match="requires ndarray"):
        stats.multinomial.logpmf(COUNTS, 3, [0.25, 0.25, 0.5])


def test_multinomial_batch_has_a_gradient():
    p = np.array([0.25, 0.25, 0.5])
    got = jax.grad(lambda p: stats.multinomial.logpmf(COUNTS[:, 1], n=4, p=p).sum())(p)
    assert_close(got, COUNTS[:, 1].sum(0) / p)


@pytest.mark.parametrize("loc, scale", [(0, 1), (np.uint8(3), np.uint8(2)), (-1.5, np.ones(1) / 2)])
def test_norm_isf_keeps_small_probabilities(loc, scale):
    q = np.array([0, 1e-30, 1e-8, 0.5, 0.9, 1, 2], "float32")
    got = jax.jit(stats.norm.isf)(q, loc, scale=scale)
    assert_close(got, scipy.stats.norm.isf(q.astype(float), loc, scale))


def test_norm_isf_keeps_small_probabilities_in_double_precision(x64):
    assert_close(stats.norm.isf(1e-300), scipy.stats.norm.isf(1e-300), 1e-12)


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


def test_geometric_uses_its_key_once():
    with jax.debug_key_reuse(True):
        assert jax.jit(lambda key: jax.random.geometric(key, 1.0))(jax.random.key(0)) == 1


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_floor_division_by_zero_is_infinite(dtype):
    x, y = np.array([[1], [-2], [0], [np.inf]]), np.array([0.0, -0.0, 3])
    with np.errstate(all="ignore"):
        expected = divmod(x, y)
    x, y = jnp.asarray(x, dtype), jnp.asarray(y, dtype)
    assert_close((x // y).astype("float32"), expected[0], 0)
    for got, wanted in zip(divmod(x, y), expected, strict=True):
        assert_close(got.astype("float32"), wanted, 0)


def test_floor_division_keeps_a_zero_gradient():
    y = np.array([0, 1e-30, 2], "float32")
    gradients = jax.grad(lambda x, y: (x // y).sum(), (0, 1))(np.ones_like(y), y)
    assert not np.any(gradients)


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


def test_argpartition_method_equals_the_function():
    x = jnp.asarray(normal(4, 5))
    assert_close(x.argpartition(1, 0), jnp.argpartition(x, 1, 0), 0)
    assert_close(jax.vmap(lambda row: row.argpartition(kth=2))(x), jnp.argpartition(x, 2), 0)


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
