"""Keeps patched and unpatched runs apart in the caches that hold whole compiled graphs.

Their keys cover the graph that dynamo captured and torch's files on disk, but no code that changed
in memory. Kernels need nothing: C++ and Triton code is cached under a hash of its own text.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

import autopatch
from autopatch import Library


def _call_while_tracing(function: Any) -> None:
    function._dynamo_marked_constant = True  # as torch.compiler.assume_constant_result does


def _traced_stack() -> list[tuple[str, int]]:
    guards = sys.modules.get("torch._guards")
    frames = guards.TracingContext.extract_stack() if guards else []
    return [(frame.filename, frame.lineno) for frame in reversed(frames)]


library = Library(tested="2.16.0", untraced=_call_while_tracing, traced_stack=_traced_stack)


def _tag() -> str:
    return autopatch.cache_tag("torch", "triton")


def _add_tag_to(details: type) -> None:
    @library.wrap(details, "__init__")
    def __init__(original: Any, /, self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if tag := _tag():
            self.autopatch_tag = tag  # Every attribute goes into the key.


# torch.compiler.config.cache_key_tag would be simpler, but it is the user's, and came with 2.6.
@library.after("torch._inductor.codecache")
def key_the_fx_graph_cache(module: ModuleType) -> None:
    _add_tag_to(module.FxGraphHashDetails)


@library.after("torch._functorch._aot_autograd.autograd_cache", optional=True)
def key_the_aot_autograd_cache(module: ModuleType) -> None:
    _add_tag_to(module.AOTAutogradCacheDetails)


@library.after("torch._dynamo.package", optional=True)
def key_the_precompile_cache(module: ModuleType) -> None:
    if hasattr(module.CompilePackage, "source_id_from_fn"):

        @library.wrap(module.CompilePackage, "source_id_from_fn")
        def source_id_from_fn(original: Any, /, *args: Any, **kwargs: Any) -> Any:
            return original(*args, **kwargs) + _tag()
