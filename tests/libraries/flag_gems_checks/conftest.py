"""Fixtures for the checks that run inside a process with FlagGems loaded."""

import contextlib
import functools
import importlib
import sys

import pytest

HOPPER_NAMES = "hopper.ops", "flag_gems.runtime.backend._nvidia.hopper.ops"


@pytest.fixture(scope="session")
def gems():
    import reproduce_support

    _, flag_gems, _ = reproduce_support.load()
    if "hopper.ops.mm" not in sys.modules:
        pytest.skip("FlagGems has not loaded its Hopper back end")
    return flag_gems


@pytest.fixture(scope="session")
def hopper(gems):
    """Import a Hopper operator's file, under the name that FlagGems uses or under its full one."""

    def load(file, second_copy=False):
        if f"hopper.ops.{file}" not in sys.modules:
            pytest.skip(f"this FlagGems has no Hopper {file}.py")
        return importlib.import_module(f"{HOPPER_NAMES[second_copy]}.{file}")

    return load


@pytest.fixture(params=["direct", "second copy", "use_gems", "enable"])
def operator(request, gems, hopper):
    """Look up an operator, for one of the ways in which a program reaches it."""
    import torch

    @contextlib.contextmanager
    def enabled():
        library = torch.library.Library("aten", "IMPL")
        gems.enable(lib=library)
        try:
            yield
        finally:
            library._destroy()

    def dispatched(function, *args, **kwargs):
        with enabled() if request.param == "enable" else gems.use_gems():
            return function(*args, **kwargs)

    def find(file, name, torch_function):
        if request.param == "direct":
            return getattr(gems, name)
        if request.param == "second copy":
            return getattr(hopper(file, second_copy=True), name)
        return functools.partial(dispatched, torch_function)

    return find


@pytest.fixture
def launches(monkeypatch):
    """Record the positional arguments of each launch of a module's kernel."""

    class Recorder(list):
        def __init__(self, module, name):
            self.kernel = getattr(module, name)
            monkeypatch.setattr(module, name, self)

        def __getitem__(self, grid):
            def launch(*args, **kwargs):
                self.append(args)
                return self.kernel[grid](*args, **kwargs)

            return launch

    return Recorder
