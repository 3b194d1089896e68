"""The `build.ninja` that `tvm_ffi.cpp.extension._generate_ninja_build` returns as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

GENERATOR = "_generate_ninja_build"
# The last words of the command that embeds an image.
_EMBED_COMMAND_END = " --input-obj $in --cubin $cubin --name $name"


def tag_embed_command(text: str, tag: str) -> str:
    """End the embedding command with a shell comment.

    Ninja runs a step again whenever its command differs from the last run's, so the images are
    embedded again exactly when a tag appears, changes or goes.
    """
    lines = text.split("\n")
    return "\n".join(f"{line} # {tag}" if _EMBED_COMMAND_END in line else line for line in lines)


def has_known_embed_command(generator: Callable[..., Any] | None) -> bool:
    return any(text.endswith(_EMBED_COMMAND_END) for text in literals(generator))


def literals(function: Callable[..., Any] | None) -> Iterator[str]:
    """The pieces of text in a function's code."""
    code = getattr(function, "__code__", None)
    constants = code.co_consts if isinstance(code, CodeType) else ()
    return (constant for constant in constants if isinstance(constant, str))
