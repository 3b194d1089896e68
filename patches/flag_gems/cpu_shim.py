"""Run the real FlagGems, with its NVIDIA Hopper back end, on a machine without a GPU.

    import cpu_shim
    cpu_shim.fake_device()
    import flag_gems
    cpu_shim.interpret()

Only torch, triton and yaml are changed, plus the name and the dispatch key of FlagGems' device.
FlagGems' own launch code (libentry, libtuner, pointwise_dynamic) runs as shipped; the kernels at
the bottom of it run in Triton's interpreter.

Limits: nothing is compiled, so compiler errors do not show; a tuner tries its first configuration,
once, and takes it; the interpreter has no bfloat16 arithmetic; the C library stands in for
libdevice; tensors still answer False to `is_cuda`; a kernel that runs out of bounds does so in this
process. Needs triton 3.3 or later.
"""

import ast
import atexit
import contextlib
import ctypes
import functools
import os
import shutil
import sys
import tempfile
import types

_NAME = "NVIDIA H100 (simulated)"
_PROCESSORS = 132
_SHARED_MEMORY = 232448
_NOT_IN_LIBM = {
    "rsqrt": lambda numpy, x: 1 / numpy.sqrt(x),
    "pow": lambda numpy, x, y: numpy.power(x, y),
    "isnan": lambda numpy, x: numpy.isnan(x),
    "isinf": lambda numpy, x: numpy.isinf(x),
    "isfinite": lambda numpy, x: numpy.isfinite(x),
    "fdiv": lambda numpy, x, y: x / y,
    "fast_fdivide": lambda numpy, x, y: x / y,
}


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
            get_benchmarker=lambda: _one_trial,
            utils=types.SimpleNamespace(get_device_properties=lambda device: limits),
        )
    )
    # Not left to interpret(): later FlagGems keeps a kernel's bound `run` while it is imported.
    triton.runtime.JITFunction.run = _run
    _route_libdevice()
    bench = triton.runtime.Autotuner._bench

    def bench_once(self, *args, **kwargs):
        self.do_bench = _one_trial
        return bench(self, *args, **kwargs)

    triton.runtime.Autotuner._bench = bench_once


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

    prune = Autotuner.prune_configs
    Autotuner.prune_configs = lambda self, kwargs: list(prune(self, kwargs))[:1]

    flag_gems.runtime.device.dispatch_key = "CPU"
    # Operators check their tensors against this name, of which many files keep a copy.
    flag_gems.runtime.device.name = "cpu"
    for name, module in list(sys.modules.items()):
        for copy in ("device", "_DEVICE_NAME") if name.partition(".")[0] == "flag_gems" else ():
            if vars(module).get(copy) == "cuda":
                setattr(module, copy, "cpu")


def _run(self, *args, grid, warmup=False, **kwargs):
    if not warmup:
        _interpreted(self.fn).run(*args, grid=grid, warmup=False, **kwargs)
    return _Kernel(self, {**dict(zip(self.arg_names, args, strict=False)), **kwargs})


def _one_trial(launch, **options):
    launch()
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

    def visit_unary_op(self, node):
        if not isinstance(self.generic_visit(node).op, ast.Not):
            return node
        return ast.parse(f"_negated({ast.unparse(node.operand)})", mode="eval").body

    interpreter.InterpreterBuilder.create_extern_elementwise = _call_libm
    interpreter._combined = _combined  # A kernel sees the interpreter's globals too.
    interpreter._negated = lambda x: x == 0 if hasattr(x, "handle") else not x
    transformer = interpreter.ASTTransformer
    visit_assign = transformer.visit_Assign
    transformer.visit_Assign = lambda self, node: visit_assign(self, self.generic_visit(node))
    transformer.visit_For = visit_for
    transformer.visit_BoolOp = visit_bool_op
    transformer.visit_UnaryOp = visit_unary_op
    return interpreter


def _combined(is_and, left, evaluate_right):
    if hasattr(left, "handle"):
        return left & evaluate_right() if is_and else left | evaluate_right()
    return (left and evaluate_right()) if is_and else (left or evaluate_right())


def _route_libdevice():
    """The interpreter doesn't know libdevice. FlagGems copies these names while it is imported."""
    from triton.language import core
    from triton.language.extra import libdevice as placeholders
    from triton.language.extra.cuda import libdevice

    def interpreted(function):
        @functools.wraps(function)
        def call(*args, **ignored):
            return function(*args, _semantic=_interpreter().interpreter_semantic)

        return call

    for name, function in list(vars(libdevice).items()):
        if core.is_builtin(function):
            setattr(libdevice, name, routed := interpreted(function))
            setattr(placeholders, name, routed)


def _call_libm(builder, library, path, symbol, operands, result_type, is_pure):
    """Most functions of libdevice have a namesake in the C library."""
    import numpy

    arrays = [operand.data for operand in operands]
    dtype = _interpreter()._get_np_dtype(result_type)
    name = symbol.removeprefix("__nv_")
    if special := next((f for start, f in _NOT_IN_LIBM.items() if name.startswith(start)), None):
        values = special(numpy, *arrays)
    else:
        function = ctypes.CDLL(None)[name]
        function.argtypes = [numpy.ctypeslib.as_ctypes_type(each.dtype) for each in arrays]
        function.restype = numpy.ctypeslib.as_ctypes_type(dtype)
        values = numpy.frompyfunc(function, len(arrays), 1)(*arrays)
    return _interpreter().TensorHandle(values.astype(dtype), result_type.scalar)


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
