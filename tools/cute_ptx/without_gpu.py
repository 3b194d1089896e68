"""without_gpu.py TARGET EXAMPLE: run an example up to its first compilation, on CPU tensors."""

from __future__ import annotations

import ctypes
import importlib
import os
import runpy
import sys
from types import SimpleNamespace
from typing import Any

import torch

DLPACK_CUDA = 2
# Where the device type lies in each kind of capsule.
DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}


class OnTheCpu(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.cuda:
            return args[0]
        kwargs = {name: _for_cuda_read_cpu(value) for name, value in (kwargs or {}).items()}
        result = func(*map(_for_cuda_read_cpu, args), **kwargs)
        if getattr(func, "__name__", "") == "__dlpack__":
            _claim_to_be_on_a_gpu(result)
        return result


def _for_cuda_read_cpu(value: object) -> object:
    is_cuda = isinstance(value, (str, torch.device)) and str(value).startswith("cuda")
    return "cpu" if is_cuda else value


def _claim_to_be_on_a_gpu(capsule: object) -> None:
    """The DSL takes a tensor's address space from this field."""
    api = ctypes.PyDLL(None)
    api.PyCapsule_GetName.restype = ctypes.c_char_p
    api.PyCapsule_GetPointer.restype = ctypes.c_void_p
    name = api.PyCapsule_GetName(ctypes.py_object(capsule))
    address = api.PyCapsule_GetPointer(ctypes.py_object(capsule), name)
    ctypes.c_int32.from_address(address + DEVICE_OFFSETS[name]).value = DLPACK_CUDA


class ExitAfterCompiling:
    """Stands for `cute.compile`, which also takes options in brackets."""

    def __init__(self, compiler: Any) -> None:
        self.compiler = compiler

    def __getitem__(self, options: object) -> ExitAfterCompiling:
        return ExitAfterCompiling(self.compiler[options])

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        self.compiler(*args, **kwargs)
        os._exit(0)  # The example could catch SystemExit, and would go on to launch.


def main(target: str, example: str) -> None:
    cutlass, cute = importlib.import_module("reproduce_harness").import_cutlass(target)
    stream = SimpleNamespace(cuda_stream=0, synchronize=lambda: None)
    vars(torch.cuda).update(
        is_available=lambda: True,
        synchronize=lambda *_: None,
        current_stream=lambda *_: stream,
        default_stream=lambda *_: stream,
        Stream=lambda *_: stream,
    )
    hardware = SimpleNamespace(
        get_max_active_clusters=lambda *_: 132, get_device_multiprocessor_count=lambda: 132
    )
    vars(importlib.import_module("cutlass.utils"))["HardwareInfo"] = lambda *_: hardware
    cutlass.cuda.initialize_cuda_context = lambda *_: None
    cute.testing.convert = lambda *_: None  # It launches a kernel only to fill a tensor.
    cute.compile = ExitAfterCompiling(cute.compile)
    sys.argv = [example]
    sys.path[0] = os.path.dirname(example)
    with OnTheCpu():
        runpy.run_path(example, run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
