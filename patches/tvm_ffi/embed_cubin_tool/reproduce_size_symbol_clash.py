"""Two objects that embed images of different sizes under one name cannot be linked together."""

import subprocess

from reproduce_support import PRINT_IMAGE, compile_c, embed, report, tool


def check():
    expected = b"short,a longer image"
    for function, image in (("one", b"short,"), ("two", b"a longer image")):
        compile_c(PRINT_IMAGE.replace("int main", f"void {function}"), "in.o")
        embed(image, "in.o", f"{function}.o")
    compile_c("void one(void), two(void); int main(void) { one(); two(); }", "main.o")
    command = ["gcc", "main.o", "one.o", "two.o", "-o", "show"]
    link = subprocess.run(command, capture_output=True, text=True)
    if link.returncode != 0 and "_cubin_size" in link.stderr:
        return link.stderr, expected
    link.check_returncode()
    return tool("./show"), expected


report(check)
