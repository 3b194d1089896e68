"""Embeds a cubin, a fatbin or PTX text in a relocatable ELF object, with no `ld` or `objcopy`."""

from __future__ import annotations

import os

from ..elf import ElfError
from ._console import say
from ._errors import EmbedError
from ._files import read_input, write_output
from ._image import add_image, symbol_names

__all__ = ["EmbedError", "embed_cubin", "symbol_names"]


def embed_cubin(
    cubin_path: str | os.PathLike[str],
    input_obj_path: str | os.PathLike[str],
    output_obj_path: str | os.PathLike[str],
    name: str,
    verbose: bool = False,
) -> None:
    """Copy an object, adding an image between `__tvm_ffi__cubin_<name>` and `..._<name>_end`.

    Both symbols are local, and a NUL follows the image. An earlier image of that name is replaced.
    Raises `FileNotFoundError` if an input is missing, and `EmbedError`, a `RuntimeError`, for any
    other failure. A failure leaves an existing output as it was.
    """
    start, end = symbol_names(name)
    image = read_input(cubin_path, "image")
    data = read_input(input_obj_path, "input object")
    if not image:
        raise EmbedError(f"image {cubin_path}: the file is empty")
    if os.path.exists(output_obj_path) and os.path.samefile(output_obj_path, cubin_path):
        raise EmbedError(f"output {output_obj_path}: it would overwrite the image")
    try:
        chunks = add_image(data, image, name)
    except ElfError as error:
        raise EmbedError(f"input object {input_obj_path}: {error}") from None
    write_output(output_obj_path, chunks)
    if verbose:
        say(f"Image: {cubin_path} ({len(image)} bytes)")
        say(f"Input object: {input_obj_path} ({len(data)} bytes)")
        say(f"Output object: {output_obj_path} ({sum(map(len, chunks))} bytes)")
        say(f"Local symbols: {start.decode()}, {end.decode()}")
