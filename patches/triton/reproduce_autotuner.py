"""Triton's autotuner around a Python function, so that it needs neither a GPU nor torch."""

import importlib.util
import inspect
import sys
import types

import triton
from triton.runtime import autotuner


class Cell:
    """As much of a tensor as the autotuner uses."""

    def __init__(self, value):
        self.value = value

    def zero_(self):
        self.value = 0

    def clone(self):
        return Cell(self.value)

    def copy_(self, other):
        self.value = other.value


def run_once(launch, *args, **kwargs):
    launch()
    return [1.0, 1.0, 1.0]


def autotuned(function, **options):
    """`function(..., BLOCK)` under `triton.autotune`, with two configurations."""
    names = list(inspect.signature(function).parameters)

    def run(*args, BLOCK, **_launch_options):
        function(*args, BLOCK)

    if "do_bench" in inspect.signature(autotuner.Autotuner).parameters:
        options["do_bench"] = run_once
    else:  # Before 3.2, which also import torch and ask nothing of it.
        autotuner.do_bench = run_once
        if "torch" not in sys.modules and not importlib.util.find_spec("torch"):
            sys.modules["torch"] = types.ModuleType("torch")
    configurations = [triton.Config({"BLOCK": size}) for size in (16, 32)]
    kernel = types.SimpleNamespace(fn=function, run=run)
    options = {"key": [], "reset_to_zero": None, "restore_value": None} | options
    return autotuner.Autotuner(kernel, names, configurations, **options)
