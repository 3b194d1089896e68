"""Register the jax bridge while its runtime library cannot be found.

Wrong: silence, or a debug-level log line.
Right: a warning, a log record of level WARNING or above, or an exception names the runtime.
"""

import io
import logging
import warnings

import reproduce_harness as harness

from autopatch.reproducer import run

harness.import_cutlass(with_jax=True)


def check():
    from cutlass.jax import ffi

    ffi.find_cute_dsl_runtime_library = lambda *args, **kwargs: None
    log = io.StringIO()
    handler = logging.StreamHandler(log)
    handler.setLevel(logging.WARNING)
    logging.getLogger().addHandler(handler)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            ffi.register_ffi()
        except Exception as error:
            if "runtime" not in str(error).lower():
                raise
            return None
    if ffi.is_ffi_registered():
        raise RuntimeError("the library was found after all")
    said = log.getvalue() + "".join(str(warning.message) for warning in caught)
    if "runtime" not in said.lower():
        return "got silence, expected a report that the runtime library is missing"
    return None


if __name__ == "__main__":
    run(check)
