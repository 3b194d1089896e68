"""`embed-cubin`: the arguments and exit codes of `python -m tvm_ffi.utils.embed_cubin`."""

from __future__ import annotations

import sys

from ..embed import EmbedError, embed_cubin
from ..embed._console import say
from .usage import Parser


def main(argv: list[str], prog: str = "autopatch embed-cubin") -> int:
    options = _parser(prog).parse_args(argv)
    try:
        embed_cubin(
            options.cubin, options.input_obj, options.output_obj, options.name, options.verbose
        )
    except (FileNotFoundError, EmbedError) as error:
        print(f"{prog}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1 if isinstance(error, FileNotFoundError) else 2
    except BrokenPipeError:
        raise  # from printing the details: the reader left, which is no fault of ours
    except Exception:
        import traceback

        traceback.print_exc()
        print(f"{prog}: internal error on {options.input_obj}; please report it", file=sys.stderr)
        return 3
    if not options.verbose:
        say(f"Created {options.output_obj}")
    return 0


def _parser(prog: str) -> Parser:
    parser = Parser(
        prog=prog,
        description="Copy an object file, adding a GPU image between the local symbols"
        " __tvm_ffi__cubin_NAME and __tvm_ffi__cubin_NAME_end.",
        epilog="Exit status: 0 written, 1 an input is missing, 2 bad usage or an unusable file,"
        " 3 an internal error.",
    )
    for flag, metavar, meaning in (
        ("--output-obj", "PATH", "the object to write; it may be the input"),
        ("--input-obj", "PATH", "a relocatable ELF object, compiled without LTO"),
        ("--cubin", "PATH", "the image: a cubin, a fatbin or PTX text"),
        ("--name", "NAME", "the name given to TVM_FFI_EMBED_CUBIN"),
    ):
        parser.add_argument(flag, required=True, metavar=metavar, help=meaning)
    parser.add_argument("-v", "--verbose", action="store_true", help="print sizes and symbols")
    return parser
