"""The patched samplers of `jax.random` draw from the right distribution."""

import pytest

jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
np = pytest.importorskip("numpy")
stats = pytest.importorskip("scipy.stats")

KEY = jax.random.key(0)
half_precision = pytest.mark.parametrize("dtype", ["bfloat16", "float16"])


def assert_drawn_in_proportion(draws, weights):
    counts = np.bincount(np.ravel(draws), minlength=len(weights))
    expected = np.float64(weights) / np.float64(weights).sum() * counts.sum()
    assert stats.chisquare(counts, expected).pvalue > 1e-3


@half_precision
def test_categorical_and_choice_without_replacement_draw_as_from_float32(dtype):
    p = jnp.linspace(0.001, 0.3, 300).astype(dtype)
    for draw in (
        lambda p: jax.random.categorical(KEY, p, shape=(50,)),
        lambda p: jax.random.choice(KEY, 300, (50,), False, p),
    ):
        assert np.array_equal(jax.jit(draw)(p), draw(p.astype("float32")))


@half_precision
@pytest.mark.parametrize("options", [{}, {"mode": "high"}])
def test_bernoulli_meets_probabilities_between_the_coarse_draws(dtype, options):
    if options and jax.__version_info__ < (0, 6, 1):
        pytest.skip("this jax has no mode")
    p, draws = jnp.array([1e-5, 1e-3, 0.0123, 0.3, 0.999, 0, 1], dtype), 10**6
    events = np.asarray(jax.random.bernoulli(KEY, p, (draws, len(p)), **options)).sum(0)
    for count, chance in zip(events, np.float64(p), strict=True):
        assert stats.binomtest(count, draws, chance).pvalue > 1e-3, chance


@half_precision
def test_choice_draws_each_element_in_proportion(dtype):
    p = jnp.linspace(0.1, 1, 3000).astype(dtype)
    assert_drawn_in_proportion(jax.random.choice(KEY, len(p), (500_000,), p=p), p)


@pytest.mark.slow
def test_choice_draws_no_empty_slot_also_under_vmap():
    weights = np.random.default_rng(0).random((2, 10**6), "float32")
    weights[0, ::2] = weights[1, :1000] = weights[1, -1000:] = 0

    def draw(p):
        return jax.random.choice(KEY, len(p), (100_000,), p=p)

    assert np.take_along_axis(weights, np.asarray(jax.vmap(draw)(weights)), 1).all()


@pytest.mark.parametrize("dtype, low, high", [("uint8", 3, 103), ("int16", -9, 30_000)])
@pytest.mark.parametrize("jit", [lambda function: function, jax.jit], ids=["eager", "jit"])
def test_randint_is_uniform_in_a_narrow_type(dtype, low, high, jit):
    draws = jit(lambda low, high: jax.random.randint(KEY, (10**6,), low, high, dtype))(low, high)
    assert draws.dtype == dtype
    assert_drawn_in_proportion(np.int32(draws) - low, np.ones(high - low))


def test_randint_clips_a_bound_beyond_its_type():
    draws = jax.random.randint(KEY, (10**5,), 100, 10**6, "uint8")
    assert_drawn_in_proportion(np.int32(draws) - 100, np.ones(156))


@pytest.mark.slow
@pytest.mark.parametrize("dtype, mean", [("float32", 1e3), ("float32", 1e6), ("float16", 300)])
def test_wald_follows_its_distribution_for_a_large_mean(dtype, mean):
    samples = np.float64(jax.random.wald(KEY, mean, (5000,), dtype))
    assert (samples > 0).all()
    assert stats.kstest(samples, stats.invgauss(mean).cdf).pvalue > 1e-3
