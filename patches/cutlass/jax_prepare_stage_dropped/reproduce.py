"""Record the handlers that `register_ffi` gives to XLA.

Wrong: only `execute`, although the runtime library has a `prepare` stage.
Right: each target's handlers include `prepare`.
"""

import ctypes

import reproduce_harness as harness

from autopatch.reproducer import run

harness.import_cutlass(with_jax=True)

PREPARE = [f"CuteDSLRT_NvJaxCutlassCallPrepare{tag}" for tag in ("", "_v1", "_v2", "_v3")]


def check():
    from cutlass.jax import ffi
    from jax._src.lib import xla_client

    runtime = ctypes.CDLL(ffi.find_cute_dsl_runtime_library())
    if not any(hasattr(runtime, symbol) for symbol in PREPARE):
        raise RuntimeError("this runtime library has no prepare stage")
    handlers = {}

    def record(name, handler, *args, **kwargs):
        handlers[name] = handler

    # jax.ffi.register_ffi_target ends here, however it was reached.
    xla_client.register_custom_call_target = record
    ffi.register_ffi()
    if not handlers:
        raise RuntimeError("no registration was seen")
    for name, handler in handlers.items():
        stages = sorted(handler) if isinstance(handler, dict) else ["execute"]
        if "prepare" not in stages:
            return f"got stages {stages} for {name}, expected prepare among them"
    return None


if __name__ == "__main__":
    run(check)
