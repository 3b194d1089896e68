"""`embed-cubin`: the arguments and exit codes of `python -m tvm_ffi.utils.embed_cubin`."""

from __future__ import annotations

import os
import sys

from . import EmbedError, embed_cubin
from ._console import say

_OPTIONS = {
    "--cubin": ("PATH", "the image: a cubin, a fatbin or PTX text"),
    "--input-obj": ("PATH", "a relocatable ELF object, compiled without LTO"),
    "--output-obj": ("PATH", "the object to write; it may be the input"),
    "--name": ("NAME", "the name given to TVM_FFI_EMBED_CUBIN"),
}


def main(argv: list[str], prog: str = "autopatch embed-cubin") -> int:
    (image, source, output, name), verbose = _parse_usual(argv) or _parse(argv, prog)
    try:
        embed_cubin(image, source, output, name, verbose)
    except (FileNotFoundError, EmbedError) as error:
        print(f"{prog}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1 if isinstance(error, FileNotFoundError) else 2
    except Exception:
        import traceback

        traceback.print_exc()
        print(f"{prog}: internal error on {source}; please report it", file=sys.stderr)
        return 3
    if not verbose:
        say(f"Created {output}")
    _flush_or_drop_stdout()
    return 0


def _flush_or_drop_stdout() -> None:
    """Python flushes again at exit, where a failure would change the status."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parse_usual(argv: list[str]) -> tuple[list[str], bool] | None:
    """The four flags as build systems write them. Loading argparse is a third of a run's time."""
    given = dict(zip(argv[::2], argv[1::2], strict=False))
    if len(argv) != 2 * len(_OPTIONS) or given.keys() != _OPTIONS.keys():
        return None
    values = [given[flag] for flag in _OPTIONS]
    return None if any(value.startswith("-") for value in values) else (values, False)


def _parse(argv: list[str], prog: str) -> tuple[list[str], bool]:
    from .._base.usage import Parser

    parser = Parser(
        prog=prog,
        description="Copy an object file, adding a GPU image between the local symbols"
        " __tvm_ffi__cubin_NAME and __tvm_ffi__cubin_NAME_end.",
        epilog="Exit status: 0 written, 1 an input is missing, 2 bad usage or an unusable file,"
        " 3 an internal error.",
    )
    for flag, (metavar, meaning) in _OPTIONS.items():
        parser.add_argument(flag, required=True, metavar=metavar, help=meaning)
    parser.add_argument("-v", "--verbose", action="store_true", help="print sizes and symbols")
    options = parser.parse_args(argv)
    return [options.cubin, options.input_obj, options.output_obj, options.name], options.verbose
