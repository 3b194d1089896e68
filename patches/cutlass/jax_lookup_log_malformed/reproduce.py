"""Make the search for the runtime library fail, with debug logging on.

Wrong: formatting the log record raises TypeError.
Right: the record formats, and it carries the reason.
"""

import logging

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, _ = harness.import_cutlass(with_jax=True)


def broken_search(*args, **kwargs):
    raise OSError("unreadable folder")


def check():
    from cutlass.jax import ffi

    records = []
    handler = logging.Handler()
    handler.emit = records.append
    logger = logging.getLogger(ffi.__name__)
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)

    cutlass.cutlass_dsl.CuTeDSL._get_dsl().envar.shared_libs = None
    ffi.find_libs_in_ancestors = broken_search
    getattr(ffi.find_cute_dsl_runtime_library, "cache_clear", lambda: None)()
    ffi.find_cute_dsl_runtime_library()
    if not records:
        raise RuntimeError("the search did not fail")
    try:
        text = " ".join(handler.format(record) for record in records)
    except TypeError as error:
        text = repr(error)
    if "unreadable folder" not in text:
        return f"got {text}, expected a message with the reason"
    return None


if __name__ == "__main__":
    run(check)
