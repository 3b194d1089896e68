"""`build_inline(output="x.o")` ignores `embed_cubin`: the object holds no image.

When the output is an object, the ninja file is returned before its embedding steps are added. The
build succeeds, and the image's symbols stay undefined.

The patch has tvm-ffi build the object under another name, and adds one embedding step for each
image, in order of name, the last of which writes the requested object.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import ninja_file

patch = Patch(
    kind="wrong-result",
    affects=">=0.1.10",
    distribution="apache-tvm-ffi",
)


@patch.probe
def can_build_objects(module: ModuleType) -> bool:
    generator = hasattr(module, ninja_file.GENERATOR) and patch.original(
        module, ninja_file.GENERATOR
    )
    if not ninja_file.has_known_embed_command(generator or None):
        raise CannotTell("images are embedded in an unknown way")
    return patch.finds(module, ninja_file.GENERATOR, faulty="object_mode")


@patch.after("tvm_ffi.cpp.extension")
def embed_in_objects(extension: ModuleType) -> None:
    @patch.wrap(extension, "_generate_ninja_build")
    def generate(original: Callable[..., str], /, *args: Any, **kwargs: Any) -> str:
        text = original(*args, **kwargs)
        images, output = kwargs.get("embed_cubin"), kwargs.get("output")
        if not images or output is None or ": embed_cubin " in text:
            return text
        if os.path.splitext(output)[1].lower() not in (".o", ".obj"):
            return text
        objects = [f"{output}.step{step}.o" for step in range(len(images))] + [output]
        text = original(*args, **{**kwargs, "output": objects[0]})
        for step, name in enumerate(sorted(images)):
            text += _embed_step(name, objects[step], objects[step + 1])
        # Ninja builds the targets of all the `default` lines.
        return f"{text}\ndefault {output}\n"

    patch.watch(extension, "_generate_ninja_build", when=_wants_images_in_an_object)


def _wants_images_in_an_object(*_args: Any, **kwargs: Any) -> bool:
    suffix = os.path.splitext(kwargs.get("output") or "")[1].lower()
    return bool(kwargs.get("embed_cubin")) and suffix in (".o", ".obj")


def _embed_step(name: str, source: str, target: str) -> str:
    from autopatch.embed import symbol_names

    symbol_names(name)  # refuses a name that ninja or the shell would read as more than a word
    return f"\nbuild {target}: embed_cubin {source}\n  cubin = {name}.cubin\n  name = {name}\n"
