"""`tvm_ffi.utils.embed_cubin` leaves PTX unterminated, keeps stale images and accepts bad input.

The tool joins an image to an object with five runs of `ld` and `objcopy`, and checks little:

- No NUL follows the image, so the driver reads PTX on into other data and fails with error 218,
  depending on what was linked next.
- Embedding into an object that has the name already keeps the old image, or fails if the sizes
  differ. CMake's `tvm_ffi_embed_bin_into` does that on a relink with Makefiles.
- A global `_binary_embedded_<name>_cubin_size` leaks, so two objects with one name may not link.
- A name such as `my-kernels`, an empty image and an LTO object are all reported as successes.
- An object for another CPU fails, and the failure deletes the existing output.

The patch puts `autopatch embed-cubin` in the tool's place, with the same arguments, exceptions and
exit codes, whether the module is imported or run with `python -m` as tvm-ffi's builds do. What
`tvm_ffi.cpp` has cached is embedded and linked again, once, when the patch is turned on or off.

Limits: only 64-bit little-endian ELF objects are accepted. With CMake's Makefiles a changed image
starts no build step at all; add `set_property(TARGET t APPEND PROPERTY LINK_DEPENDS image)`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import ninja_file

patch = Patch(
    kind="wrong-result",
    affects=">=0.1.4",
    distribution="apache-tvm-ffi",
)

_TOOL = "tvm_ffi.utils.embed_cubin"
_PARAMETERS = ("cubin_path", "input_obj_path", "output_obj_path", "name", "verbose")
_FLAGS = {"--output-obj", "--input-obj", "--cubin", "--name", "--verbose"}


@patch.probe
def runs_ld_and_objcopy(module: ModuleType) -> bool:
    if not _is_the_known_tool(module):
        raise CannotTell("images are embedded in an unknown way")
    return True


def _is_the_known_tool(module: ModuleType) -> bool:
    if hasattr(module, ninja_file.GENERATOR):
        return ninja_file.has_known_embed_command(patch.original(module, ninja_file.GENERATOR))
    # The tool's body has not run, and under `-m` running it would be running the tool.
    get_code = getattr(getattr(module.__spec__, "loader", None), "get_code", None)
    if get_code is None or module.__spec__ is None or module.__spec__.name != _TOOL:
        return False
    functions = {c.co_name: c for c in get_code(_TOOL).co_consts if isinstance(c, CodeType)}
    embed, main = functions.get("embed_cubin"), functions.get("main")
    if embed is None or main is None:
        return False
    # A tool that has gained a parameter or a flag does something that ours does not.
    flags = {c for c in main.co_consts if isinstance(c, str) and c.startswith("--")}
    return (
        "--localize-symbol" in embed.co_consts
        and embed.co_varnames[: embed.co_argcount + embed.co_kwonlyargcount] == _PARAMETERS
        and flags == _FLAGS
    )


@patch.around("tvm_ffi.utils.embed_cubin")
def replace_tool(tool: ModuleType, run: Callable[[], object]) -> None:
    from autopatch.embed import embed_cubin as our_embed_cubin
    from autopatch.embed.command import main as our_main

    def command() -> int:
        return our_main(sys.argv[1:], prog=f"python -m {_TOOL}")

    if tool.__name__ == "__main__":
        # The body would call its own `main` before there is a chance to wrap it.
        raise SystemExit(command())
    run()

    @patch.wrap(tool, "embed_cubin")
    def embed_cubin(original: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
        our_embed_cubin(*args, **kwargs)

    @patch.wrap(tool, "main")
    def main(original: Callable[[], int]) -> int:
        return command()


@patch.after("tvm_ffi.cpp.extension")
def keep_cached_builds_apart(extension: ModuleType) -> None:
    @patch.wrap(extension, "_generate_ninja_build")
    def generate(original: Callable[..., str], /, *args: Any, **kwargs: Any) -> str:
        return ninja_file.tag_embed_command(original(*args, **kwargs), "embedded by autopatch")

    patch.watch(extension, "_generate_ninja_build", when=_embeds_unterminated_ptx)


def _embeds_unterminated_ptx(*_args: Any, **kwargs: Any) -> bool:
    images = kwargs.get("embed_cubin") or {}
    return any(b".version" in image and b"\0" not in image for image in images.values())
