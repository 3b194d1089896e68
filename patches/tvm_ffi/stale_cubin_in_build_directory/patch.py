"""Building again in the same `build_directory` with another `embed_cubin` keeps the first image.

`build_inline` and `load_inline` hand ninja the image's path in a variable and not as an input, so
a changed image makes nothing look out of date. The default build folder is not affected, as its
name includes a hash of the images.

The patch puts a digest of the images on the command line of the embedding step. Ninja then embeds
and links again when the bytes change, and only then; it compiles nothing again. A plain dependency
would link on every call, because every call rewrites the `.cubin` files.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import ninja_file

patch = Patch(
    kind="wrong-result",
    affects=">=0.1.4",
    distribution="apache-tvm-ffi",
)


@patch.probe
def passes_the_image_in_a_variable(module: ModuleType) -> bool:
    generator = hasattr(module, ninja_file.GENERATOR) and patch.original(
        module, ninja_file.GENERATOR
    )
    if not ninja_file.has_known_embed_command(generator or None):
        raise CannotTell("images are embedded in an unknown way")
    return True


@patch.after("tvm_ffi.cpp.extension")
def depend_on_the_images(extension: ModuleType) -> None:
    @patch.wrap(extension, "_generate_ninja_build")
    def generate(original: Callable[..., str], /, *args: Any, **kwargs: Any) -> str:
        text = original(*args, **kwargs)
        images = kwargs.get("embed_cubin")
        return ninja_file.tag_embed_command(text, f"images {_digest(images)}") if images else text

    patch.watch(extension, "build_inline", when=_replaces_an_image)


def _replaces_an_image(*_args: Any, **kwargs: Any) -> bool:
    from pathlib import Path

    folder, images = kwargs.get("build_directory"), kwargs.get("embed_cubin") or {}
    earlier = {Path(folder, f"{name}.cubin"): image for name, image in images.items() if folder}
    return any(path.is_file() and path.read_bytes() != image for path, image in earlier.items())


def _digest(images: Mapping[str, bytes]) -> str:
    from hashlib import sha256

    return sha256(b"".join(sha256(images[name]).digest() for name in sorted(images))).hexdigest()
