"""cutlass's bridge to jax: importing it, finding its runtime library, and registering its calls."""

import logging

import pytest
from libraries.cutlass_setup import cutlass, run_fresh, skip_unless_selected

pytest.importorskip("jax")
pytestmark = pytest.mark.skipif(
    not (hasattr(cutlass, "jax") and cutlass.jax.is_available()), reason="needs cutlass.jax"
)

RUNTIME_IS_GLOBAL = 'hasattr(ctypes.CDLL(None), "CuteDSLRT_Module_Get_Function")'


def test_every_stage_is_registered_once_and_the_runtime_only_loads_then():
    skip_unless_selected("jax_runtime_symbols_local")
    run_fresh(
        f"""
        import ctypes, pathlib, jax, cutlass
        from jax._src.lib import xla_client

        assert "libcute_dsl_runtime" not in pathlib.Path("/proc/self/maps").read_text()
        registered = []
        xla_client.register_custom_call_target = lambda *args, **kwargs: registered.append(args)
        cutlass.jax.primitive.register_ffi()
        cutlass.jax.register_ffi()
        assert {RUNTIME_IS_GLOBAL}
        assert len({{name for name, *_ in registered}}) == len(registered) == 2, registered
        assert all({{"prepare", "execute"}} <= set(stages) for _, stages, *_ in registered)
        assert jax.ffi.register_ffi_target.__module__.startswith("jax.")
        """,
        AUTOPATCH_ENABLE="cutlass.jax_prepare_stage_dropped",
    )


@pytest.mark.parametrize(
    "use",
    [
        "cutlass.jax.register_ffi()",
        "cutlass.cute.runtime.load_module('absent.so', enable_tvm_ffi=True)",
        "cutlass.jax.initialize_cutlass_dsl()",
    ],
)
def test_without_the_dummy_compilation_the_runtime_is_global_when_needed(use):
    skip_unless_selected("jax_import_without_driver")
    run_fresh(
        f"""
        import contextlib, ctypes, cutlass

        assert not {RUNTIME_IS_GLOBAL}
        with contextlib.suppress(RuntimeError):
            {use}
        assert {RUNTIME_IS_GLOBAL}
        """
    )


def test_cutlass_call_reports_a_missing_runtime_once_and_still_lowers(tmp_path):
    (tmp_path / "empty_kernel.py").write_text(
        "import cutlass.cute as cute\n@cute.jit\ndef nothing(stream, x, out):\n    pass\n"
    )
    done = run_fresh(
        f"""
        import sys, warnings
        sys.path.append({str(tmp_path)!r})
        import jax, cutlass.jax.ffi
        from empty_kernel import nothing

        cutlass.jax.ffi.find_cute_dsl_runtime_library = lambda: None
        vector = jax.ShapeDtypeStruct((4,), "float32")
        call = cutlass.jax.cutlass_call(nothing, output_shape_dtype=vector)
        print(jax.jit(call).trace(vector).lower(lowering_platforms=("cuda",)).as_text())
        print("lowered", file=sys.stderr)
        warnings.simplefilter("error")
        cutlass.jax.register_ffi()
        """
    )
    assert "CuteDSLRT_NvJaxCutlassCall" in done.stdout
    while_lowering, afterwards = done.stderr.split("lowered")
    assert while_lowering.count("libcute_dsl_runtime.so) was not found") == 1
    assert afterwards.strip() == ""


def test_registration_with_the_runtime_is_silent(caplog):
    cutlass.jax.register_ffi()
    assert cutlass.jax.is_ffi_registered()
    assert caplog.records == []


def test_other_log_records_of_the_bridge_are_unchanged(caplog):
    with caplog.at_level(logging.DEBUG, "cutlass.jax.ffi"):
        logger = logging.getLogger("cutlass.jax.ffi")
        logger.debug("Failed to locate %s", "x")
        logger.debug("Failed to locate libraries due to an exception:")
        logger.debug({"not": "text"})
    assert caplog.messages == [
        "Failed to locate x",
        "Failed to locate libraries due to an exception:",
        "{'not': 'text'}",
    ]


def test_a_jax_without_the_dtypes_leaves_the_bridge_unavailable_and_other_errors_alone():
    skip_unless_selected("jax_too_old_breaks_import")
    run_fresh(
        """
        import importlib, sys, jax.numpy as jnp

        del jnp.float4_e2m1fn
        import cutlass
        from cutlass.jax import *

        assert is_available() is False and not hasattr(jnp, "float4_e2m1fn")
        try:
            cutlass.jax.cutlass_call
        except AttributeError as error:
            assert "jax is too old: it has no float4_e2m1fn" in str(error)
        else:
            sys.exit("the bridge is still there")

        del sys.modules["cutlass.jax"]
        sys.modules["cutlass.jax.primitive"] = None
        try:
            importlib.import_module("cutlass.jax")
        except ImportError as error:
            assert error.name == "cutlass.jax.primitive"
        else:
            sys.exit("an unrelated error was swallowed")
        """
    )
