"""An object for another CPU fails, and the failure deletes the existing output."""

from pathlib import Path

from reproduce_support import compile_c, embed, report, try_embed

E_MACHINE, X86_64, AARCH64 = 18, 62, 183


def check():
    expected = "an output that holds the image, or a failure that keeps the old output"
    compile_c("int value = 1;", "in.o", "-fcf-protection=none")
    embed(b"old image", "in.o", "out.o")
    output = Path("out.o")
    old = output.read_bytes()
    # With no code and no relocations, only e_machine ties this object to a CPU.
    foreign = bytearray(Path("in.o").read_bytes())
    foreign[E_MACHINE] = X86_64 if foreign[E_MACHINE] == AARCH64 else AARCH64
    Path("foreign.o").write_bytes(foreign)
    status = try_embed(b"new image", "foreign.o", "out.o").returncode
    if not output.exists():
        return f"exit {status} and out.o is gone", expected
    new = output.read_bytes()
    good = new == old if status else b"new image" in new and new[E_MACHINE] == foreign[E_MACHINE]
    return expected if good else f"exit {status} and a wrong out.o", expected


report(check)
