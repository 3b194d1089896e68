"""What the FlagGems reproducers share: loading the library on any machine, and comparing."""

import atexit
import contextlib
import functools
import gc
import importlib
import os
import shutil
import sys
import tempfile

# The generic file, and the Hopper file under both of its names.
MM_COPIES = "flag_gems.ops.mm", "hopper.ops.mm", "flag_gems.runtime.backend._nvidia.hopper.ops.mm"


@functools.cache
def load(tune=False):
    """Return torch, flag_gems and the device: the GPU, or the CPU posing as a Hopper GPU."""
    # These imports make objects by the million, and the collector would add a third to their time.
    gc.disable()
    try:
        return _load(tune)
    finally:
        gc.freeze()
        gc.enable()


def _load(tune):
    import torch

    if torch.cuda.is_available() and "cpu_shim" not in sys.modules:
        if not tune:
            skip_tuning()
        import flag_gems

        return torch, flag_gems, "cuda"
    import cpu_shim

    cpu_shim.fake_device()
    import flag_gems

    cpu_shim.interpret()
    return torch, flag_gems, "cpu"


def skip_tuning():
    """Give each tuner a single configuration: `mm` alone would compile up to 162 kernels."""
    import triton.testing
    from triton.runtime import Autotuner

    # These choices must not reach the user's own tuning database.
    cache = tempfile.mkdtemp(prefix="flag_gems_untuned_")
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
    os.environ["FLAGGEMS_CACHE_DIR"] = cache
    os.environ.pop("FLAGGEMS_DB_URL", None)

    def shared_memory(config):
        # Many configurations of mm don't fit the GPU in float64.
        m, n, k = (config.kwargs.get(f"BLOCK_{axis}", 1) for axis in "MNK")
        return (m + n) * k * config.num_stages

    prune = Autotuner.prune_configs
    Autotuner.prune_configs = lambda self, kwargs: [min(prune(self, kwargs), key=shared_memory)]

    def one_trial(launch, *args, **options):
        # There is no choice left to time, but a trial can do harm, which should show.
        launch()
        return [1.0, 1.0, 1.0]

    triton.testing.do_bench = one_trial


def import_descriptors():
    """Keep mm_descriptor_not_imported out of the way."""
    with contextlib.suppress(ImportError):
        importlib.import_module("triton.tools.tensor_descriptor")


def under_use_gems(function):
    """`function`, with torch's operators handed to FlagGems while it runs."""

    def dispatched(*args, **kwargs):
        with load()[1].use_gems():
            return function(*args, **kwargs)

    return dispatched


def whole_numbers(*shape, dtype):
    """Random values so small and round that every product of such matrices is exact."""
    torch, _, device = load()
    return torch.randint(-3, 4, shape, device=device).to(dtype)


def check_products(pairs, message):
    """The fault of `mm` on each named pair, where the bug is an assertion with `message`."""
    torch, flag_gems, _ = load()
    import_descriptors()
    for name, (a, b) in pairs.items():
        expected = torch.mm(a, b)
        for route, mm in ("direct", flag_gems.mm), ("use_gems", under_use_gems(torch.mm)):
            try:
                got = mm(a, b)
            except AssertionError as error:
                if message not in str(error):
                    raise
                return f"{name}, {route}: got {error!r}, expected the product"
            if not torch.equal(got, expected):
                return f"{name}, {route}: got {got.tolist()}, expected {expected.tolist()}"
    return None


def check_repeated_calls():
    """The fault of `mm` when it is called again, and so launched from libentry's cache."""
    torch, flag_gems, device = load()
    import_descriptors()

    a = torch.ones(16, 32, device=device).half()
    b = torch.ones(32, 48, device=device).half()
    expected = [[32.0] * 48] * 16

    dispatched = under_use_gems(torch.mm)
    if flag_gems.mm(a, b).tolist() != expected:
        raise RuntimeError("even the healthy case is wrong")
    for route, mm in ("direct", flag_gems.mm), ("use_gems", dispatched):
        try:
            got = mm(a, b).tolist()
        except (TypeError, SystemError, OverflowError) as error:
            got = error
        if got != expected:
            return f"repeated call, {route}: got {got!r:.200}, expected the first call's result"
    return None


def cluster_modules():
    """Each copy of mm.py that has the cluster GEMM, set up as under FlagTree on Hopper."""
    load()
    names = [name for name in MM_COPIES if "hopper" in sys.modules or "hopper" not in name]
    modules = [importlib.import_module(name) for name in names]
    modules = [module for module in modules if hasattr(module, "cluster_remote_mm_scenario")]
    for module in modules:
        module.HAS_TLE = True
        module.BLOCK_CLUSTER_MESH = module.BLOCK_CLUSTER_MESH or object()
        module.get_device_capability = lambda: (9, 0)
    return modules


def phantom_operands(M, N, K):
    """Float16 a, b and c that have no memory and claim to be on a GPU."""
    torch = load()[0]

    class OnGpu(torch.Tensor):
        is_cuda = True

    shapes = (M, K), (K, N), (M, N)
    return [torch.empty(s, dtype=torch.float16, device="meta").as_subclass(OnGpu) for s in shapes]


def numbers(*shape, dtype=None):
    """Distinct whole numbers of either sign, in an order that is always the same."""
    torch, _, device = load()
    count = torch.Size(shape).numel()
    order = torch.randperm(count, generator=torch.Generator().manual_seed(count))
    return (order - count // 2).view(shape).to(device, dtype or torch.float32)


def gradients(function, *tensors):
    """Of a weighted sum of `function`'s result."""
    torch = load()[0]
    leaves = [tensor.detach().requires_grad_() for tensor in tensors]
    result = function(*leaves)
    weights = torch.tensor([(-1.5) ** (n % 3) for n in range(result.numel())], device=result.device)
    weights = weights.view(result.shape).to(result.dtype)
    return torch.autograd.grad(result, leaves, weights, allow_unused=True)


def disagreement(function, *args, errors=()):
    """How `function(*args)` differs under `use_gems()`. Any error not in `errors` is unrelated."""
    torch, flag_gems, _ = load()
    torch.backends.cudnn.allow_tf32 = False
    expected = function(*args)
    try:
        with flag_gems.use_gems():
            got = function(*args)
    except errors as error:
        return f"got {error!r:.200}, expected {expected}"
    return mismatch(got, expected)


def mismatch(got, expected, tolerance=1e-3):
    torch = load()[0]
    try:
        torch.testing.assert_close(got, expected, rtol=tolerance, atol=tolerance, equal_nan=True)
        if isinstance(expected, torch.Tensor) and not expected.is_floating_point():
            torch.testing.assert_close(got, expected, rtol=0, atol=0)
    except (AssertionError, TypeError):
        return f"got {got}, expected {expected}"
    return None


def attention_operands(*shapes, dtype=None):
    """Seeded tensors of (batch, heads, tokens, width), which lie in memory as a model's do."""
    torch, _, device = load()
    generator = torch.Generator().manual_seed(0)
    tensors = [torch.randn(b, n, h, d, generator=generator) for b, h, n, d in shapes]
    return [each.to(device, dtype).transpose(1, 2) for each in tensors]


def plain_attention(query, key, value, mask=0):
    """The result and the logarithm of each row's sum, by the textbook formula."""
    repeats = query.shape[1] // key.shape[1]
    key, value = key.repeat_interleave(repeats, 1), value.repeat_interleave(repeats, 1)
    scores = query @ key.mT / query.shape[-1] ** 0.5 + mask
    return scores.softmax(-1) @ value, scores.logsumexp(-1)
