"""What must hold for any bytes at all. The property tests and the fuzzer share it."""

from autopatch.elf import ElfError, read_sections
from autopatch.embed._image import add_image

IMAGE = b"an image that no input holds \xfe\xed"


def embeds_or_refuses(data):
    """True if `data` was accepted. Any exception but `ElfError` is a fault, and propagates."""
    try:
        output = b"".join(add_image(data, IMAGE, "k"))
    except ElfError as error:
        assert str(error).isascii()
        assert "\n" not in str(error)
        return False
    assert len(output) < 4 * len(data) + 1000
    before, after = read_sections(data), read_sections(output)
    assert IMAGE + b"\0" in [_contents(output, section) for section in after]
    for old, new in zip(before, after, strict=False):
        assert (new.name, new.type, new.flags) == (old.name, old.type, old.flags)
        if old.type == 1 and old.name != b".rodata.__tvm_ffi__cubin_k":
            assert _contents(output, new) == _contents(data, old)
    assert b"".join(add_image(output, IMAGE, "k")) == output
    return True


def _contents(data, section):
    return data[section.offset : section.offset + section.file_size]
