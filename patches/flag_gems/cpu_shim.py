"""Run the real FlagGems, with its NVIDIA Hopper back end, on a machine without a GPU.

    import cpu_shim
    cpu_shim.fake_device()
    import flag_gems
    cpu_shim.interpret()

Only torch, triton and yaml are changed, plus the dispatch key that FlagGems registers
under. FlagGems' own launch code (libentry, libtuner, pointwise_dynamic) runs as
shipped; the kernels at the bottom of it run in Triton's interpreter.

Limits: nothing is compiled, so compiler errors do not show; a tuner always takes
its first configuration; the interpreter has no bfloat16 arithmetic and no libdevice; tensors still
answer False to `is_cuda`; a kernel that runs out of bounds does so in this process.
Needs triton 3.3 or later.
"""

import ast
import atexit
import contextlib
import functools
import os
import shutil
import sys
import tempfile
import types

_NAME = "NVIDIA H100 (simulated)"
_PROCESSORS = 132
_SHARED_MEMORY = 232448


def fake_device():
    """Make torch and triton report one Hopper GPU. Call before `import flag_gems`."""
    # Made-up tuning results must not reach the user's own cache.
    cache = tempfile.mkdtemp(prefix="flag_gems_cpu_")
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
    os.environ["FLAGGEMS_CACHE_DIR"] = cache
    os.environ.pop("FLAGGEMS_DB_URL", None)
    os.environ["GEMS_VENDOR"] = "nvidia"
    # libentry and libtuner need true JITFunction objects, which this variable replaces.
    os.environ.pop("TRITON_INTERPRET", None)

    import torch
    import triton
    import yaml
    from triton.backends.compiler import GPUTarget

    # FlagGems spends a fifth of its import on parsing its tuning tables in Python.
    yaml.SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

    properties = types.SimpleNamespace(
        name=_NAME,
        major=9,
        minor=0,
        multi_processor_count=_PROCESSORS,
        max_threads_per_multi_processor=2048,
        warp_size=32,
        total_memory=80 << 30,
        L2_cache_size=50 << 20,
        shared_memory_per_block_optin=_SHARED_MEMORY,
    )

    torch.cuda.is_available = lambda: True
    torch.cuda.device_count = lambda: 1
    torch.cuda.current_device = lambda: 0
    torch.cuda.synchronize = lambda device=None: None
    torch.cuda.get_device_name = lambda device=None: _NAME
    torch.cuda.get_device_capability = lambda device=None: (9, 0)
    torch.cuda.get_device_properties = lambda device=None: properties
    torch.cuda.device = contextlib.nullcontext

    limits = {"multiprocessor_count": _PROCESSORS, "max_shared_mem": _SHARED_MEMORY, "warpSize": 32}
    triton.runtime.driver.set_active(
        types.SimpleNamespace(
            get_current_device=lambda: 0,
            get_current_stream=lambda device=None: 0,
            get_current_target=lambda: GPUTarget("cuda", 90, 32),
            get_active_torch_device=lambda: torch.device("cpu"),
            get_device_interface=lambda: torch.cuda,
            get_benchmarker=lambda: _no_benchmark,
            utils=types.SimpleNamespace(get_device_properties=lambda device: limits),
        )
    )
    # Not left to interpret(): later FlagGems keeps a kernel's bound `run` while it is imported.
    triton.runtime.JITFunction.run = _run


def interpret():
    """Run every kernel on CPU tensors, `use_gems()` included. Call after `import flag_gems`."""
    import flag_gems
    import triton.language as tl
    from triton.runtime import Autotuner, JITFunction

    JITFunction.__call__ = lambda self, *args, **kwargs: _interpreted(self.fn)(*args, **kwargs)
    # Methods such as x.sum() are JITFunction objects, which do not bind to an instance.
    for name, member in list(vars(tl.tensor).items()):
        if isinstance(member, JITFunction):
            setattr(tl.tensor, name, functools.partialmethod(member))

    # Compiled code wraps a dtype that is passed to a function, and FlagGems unwraps it.
    tl.dtype.value = property(lambda self: self)
    _supply_rsqrt()

    prune = Autotuner.prune_configs
    Autotuner.prune_configs = lambda self, kwargs: list(prune(self, kwargs))[:1]
    Autotuner._bench = _no_benchmark

    flag_gems.runtime.device.dispatch_key = "CPU"


def _run(self, *args, grid, warmup=False, **kwargs):
    if not warmup:
        _interpreted(self.fn).run(*args, grid=grid, warmup=False, **kwargs)
    return _Kernel(self, {**dict(zip(self.arg_names, args, strict=False)), **kwargs})


def _no_benchmark(*args, **kwargs):
    return [1.0, 1.0, 1.0]


@functools.cache
def _interpreter():
    """Triton's interpreter, imported no sooner than the first launch.

    It imports triton.tools.tensor_descriptor, which on a GPU also stays unloaded until then.
    """
    from triton.runtime import interpreter

    # The tensors are on the host already, and copying them would re-enter FlagGems.
    interpreter.GridExecutor._init_args_hst = lambda self, args, kwargs: (args, kwargs)
    interpreter.GridExecutor._restore_args_dev = lambda self, *copies: None

    # From triton 3.6 on, the interpreter rejects a bool argument that is not constexpr.
    convert = interpreter._implicit_cvt
    interpreter._implicit_cvt = lambda arg: convert(int(arg) if isinstance(arg, bool) else arg)

    def visit_for(self, loop):
        # Compiled code sees a loop counter as a tensor. `k = k` makes it one here too.
        if isinstance(loop.iter, ast.Call) and ast.unparse(loop.iter.func) in ("range", "tl.range"):
            loop.body.insert(0, ast.parse(f"{loop.target.id} = {loop.target.id}").body[0])
        return self.generic_visit(loop)

    def visit_bool_op(self, node):
        # Compiled code combines masks element by element. Python would keep only one of them.
        first, *others = map(ast.unparse, self.generic_visit(node).values)
        for other in others:
            first = f"_combined({isinstance(node.op, ast.And)}, {first}, lambda: {other})"
        return ast.parse(first, mode="eval").body

    interpreter._combined = _combined  # A kernel sees the interpreter's globals too.
    transformer = interpreter.ASTTransformer
    visit_assign = transformer.visit_Assign
    transformer.visit_Assign = lambda self, node: visit_assign(self, self.generic_visit(node))
    transformer.visit_For = visit_for
    transformer.visit_BoolOp = visit_bool_op
    return interpreter


def _combined(is_and, left, evaluate_right):
    if hasattr(left, "handle"):
        return left & evaluate_right() if is_and else left | evaluate_right()
    return (left and evaluate_right()) if is_and else (left or evaluate_right())


def _supply_rsqrt():
    """The interpreter has no libdevice, and every normalization takes its `rsqrt` from there."""
    import triton.language as tl

    for name, module in list(sys.modules.items()):
        if name.startswith("flag_gems.ops.") and "libdevice" in getattr(
            vars(module).get("rsqrt"), "__module__", ""
        ):
            module.rsqrt = lambda x: tl.math.rsqrt(x)


@functools.cache
def _interpreted(source):
    function = _interpreter().InterpretedFunction(source)
    function.rewrite()  # also makes `tl` visible to a function whose module lacks it
    return function


class _Kernel:
    """Stands for a compiled kernel, which libentry keeps and launches again by position.

    The launchers of triton 3.3 to 3.6 demand one argument per parameter, constexpr or not.
    Later ones step over the constexpr places without counting, and read past the end of a
    list that is too short. Both failures are a TypeError here.
    """

    def __init__(self, function, arguments):
        self.function = function
        self.constants = {
            p.name: arguments.get(p.name, p.default) for p in function.params if p.is_constexpr
        }
        # A descriptor's block shape is compiled in too.
        self.blocks = {n: a.block_shape for n, a in arguments.items() if hasattr(a, "block_shape")}

    def __getitem__(self, grid):
        import triton

        names = self.function.arg_names
        counts = tuple(map(int, triton.__version__.split(".")[:2])) < (3, 7)

        def launch(*args):
            given = {**dict(zip(names, args, strict=False)), **self.constants}
            if len(given) != len(names) or (counts and len(args) != len(names)):
                raise TypeError(f"kernel launch takes {len(names)} arguments ({len(args)} given)")
            for name, block in self.blocks.items():
                given[name].block_shape = block
            _interpreted(self.function.fn).run(grid=grid, warmup=False, **given)

        return launch
