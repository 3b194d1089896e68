"""An object exported with TVM-FFI segfaults at random on aarch64 once it is loaded.

`export_to_c` writes an object with two sections named `.text`: one for code, and a writable one
that holds a few pointers. For a TVM-FFI object, `cute.runtime.load_module` turns JITLink off, and
the older linker merges the two by name. x86-64 survives that; aarch64 does not.

When an object has several `.text` sections, the patch marks each after the first as allocated and
executable in a copy of the bytes, and has that copy linked with JITLink. The pointers are only
written while linking, so they need not stay writable. The file on disk never changes. Shared
libraries, objects with one `.text`, and bytes that are not sound ELF reach the linker as they were.

With the aarch64 build of 4.4.2 under qemu-user, 8 of 8 processes that loaded and called a function
segfaulted without the patch. With it all 8 ran as far as reporting that there is no CUDA driver. On
x86-64 with an H100, a repaired object launched its kernel and gave the right results. The
reproducer checks what reaches the linker, so that it shows the fault on either processor.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=["==4.4.2", "==4.5.0.dev0"],
    upstream="https://github.com/NVIDIA/cutlass/pull/3161",
    distribution="nvidia-cutlass-dsl",
)

ALLOC_EXECINSTR = 0x2 | 0x4


@patch.probe
def chooses_linker_by_abi(export: ModuleType) -> bool:
    """The faulty loader asks for JITLink by negating an argument, and the fixed one always does."""
    import dis
    from itertools import pairwise

    loader = getattr(export, "_ExternalBinaryModule", None)
    code = getattr(loader and patch.original(loader, "__init__"), "__code__", None)
    for value, store in pairwise(dis.get_instructions(code) if code else ()):
        is_the_choice = store.opname.startswith("STORE_FAST") and "useJitLink" in store.argrepr
        if is_the_choice and (value.opname == "UNARY_NOT" or value.argval is True):
            return value.opname == "UNARY_NOT"
    raise CannotTell("the loader chooses its linker in an unknown way")


@patch.after("cutlass.cute.export")
def repair_before_linking(export: ModuleType) -> None:
    provider = export._ExternalBinaryModule.load_provider
    make_engine = provider.execution_engine_constructor

    # The parameters are those of the native class.
    def make_engine_from_repaired(
        module: bytes, sharedLibPaths: list[str], UseJitLink: bool = True
    ) -> Any:
        repaired = with_executable_text(module)
        if repaired is None:
            return make_engine(module, sharedLibPaths, UseJitLink)
        return make_engine(repaired, sharedLibPaths, True)

    # Not `wrap`: for a native class it would import wrapt during `import cutlass`.
    patch.set(provider, "execution_engine_constructor", make_engine_from_repaired)


def with_executable_text(image: bytes) -> bytes | None:
    """A copy whose later `.text` sections are code too, or None if there is no second one."""
    from autopatch import elf

    try:
        sections = elf.read_sections(image)
    except elf.ElfError:
        return None  # The linker has its own words for that, and a `.so` arrives as no bytes.
    duplicates = [section for section in sections if section.name == b".text"][1:]
    if not duplicates:
        return None
    repaired = bytearray(image)
    for section in duplicates:
        section.flags = ALLOC_EXECINSTR
        header = section.pack()
        repaired[section.header_offset : section.header_offset + len(header)] = header
    return bytes(repaired)
