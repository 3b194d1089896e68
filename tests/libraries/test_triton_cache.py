"""Triton's compile cache serves a kernel only to runs that would have compiled the same."""

import json
import sys

import pytest
from libraries.triton_setup import run_program

# The constant comes from a module that is no part of the kernel's text, as Triton's compiler does.
STORES_WHAT_A_BUILTIN_GIVES = """
    import own_builtin
    tl.own_answer = own_builtin.answer

    @triton.jit
    def kernel(out):
        tl.store(out, tl.own_answer())

    print(constant_stored_by(kernel))
"""
OWN_BUILTIN = """
import triton.language as tl

@tl.core.builtin
def answer(_builder=None, _semantic=None):
    return tl.constexpr(41)
"""
EDIT = """
from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0")
patch.edit("own_builtin", "constexpr(41)", "constexpr({})")
"""


def test_a_users_edit_meets_no_stale_entry_and_leaves_none(tmp_path):
    (tmp_path / "own_builtin.py").write_text(OWN_BUILTIN)
    metadata = tmp_path / "own_builtin-1.0.dist-info/METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Name: own_builtin\nVersion: 1.0\n")
    patch = tmp_path / "catalogue/own_builtin/answer/patch.py"
    patch.parent.mkdir(parents=True)

    def stored(**variables):
        return run_program(tmp_path, STORES_WHAT_A_BUILTIN_GIVES, **variables)

    def stored_with_an_edit(value):
        patch.write_text(EDIT.format(value))
        return stored(AUTOPATCH_PATH=str(tmp_path / "catalogue"), AUTOPATCH_DISABLE="triton")

    assert stored(AUTOPATCH_DISABLE="1") == 41
    assert [stored_with_an_edit(42), stored_with_an_edit(430)] == [42, 430]
    assert stored(AUTOPATCH_DISABLE="1") == 41
    # Without an edit to tell of, the same change does meet the stale entry.
    (tmp_path / "own_builtin.py").write_text(OWN_BUILTIN.replace("41", "440"))
    assert stored(AUTOPATCH_DISABLE="1") == 41


def test_patched_runs_share_entries_with_each_other_and_not_with_others(tmp_path):
    program = """
        import enum, types
        settings = types.SimpleNamespace(
            MODE=tl.constexpr(enum.Enum("Mode", "FAST").FAST), OTHER=tl.constexpr(object())
        )
        namespace = types.ModuleType("namespace")
        vars(namespace).update(vars(settings), SIZES=tl.constexpr((1, 2)), TYPE=tl.int32)

        @triton.jit
        def kernel(out):
            if False:
                print(namespace.MODE, namespace.OTHER, namespace.SIZES, namespace.TYPE)
            tl.store(out, 1)

        print(json.dumps(compile_for_a_gpu(kernel).hash))
    """
    patched, again = (run_program(tmp_path, program) for _ in range(2))
    plain = run_program(tmp_path, program, AUTOPATCH_DISABLE="1")
    assert patched == again != plain
    assert run_program(tmp_path, program, AUTOPATCH_DISABLE="triton") == plain


@pytest.mark.parametrize("read", ["SCALE", "settings.SCALE", "settings.Inner.SCALE"])
def test_a_changed_constant_gives_a_new_kernel_also_through_a_callee(tmp_path, read):
    program = f"""
        import types
        SCALE = tl.constexpr(int(os.environ["SCALE"]))
        settings = types.ModuleType("settings")
        settings.SCALE, settings.Inner = SCALE, type("Inner", (), dict(SCALE=SCALE))

        @triton.jit
        def callee(out):
            tl.store(out, {read})

        @triton.jit
        def kernel(out):
            callee(out)

        print(constant_stored_by(kernel))
    """
    assert [run_program(tmp_path, program, SCALE=scale) for scale in "35"] == [3, 5]


def test_a_constant_that_changes_while_the_process_runs_gives_a_new_kernel(tmp_path):
    program = """
        import types
        settings = types.ModuleType("settings")
        settings.Inner = type("Inner", (), {})

        @triton.jit
        def callee(out):
            tl.store(out, settings.Inner.SCALE)

        @triton.jit
        def kernel(out):
            callee(out)

        @triton.jit
        def without_settings(out):
            tl.store(out, tl.full((), 7, tl.int32))

        stored = []
        for scale in (3, 3, 5, 3):
            settings.Inner.SCALE = tl.constexpr(scale)
            stored.append(constant_stored_by(kernel))
        stored.append(constant_stored_by(without_settings))
        print([stored, [len(each.pre_run_hooks) for each in (kernel, without_settings)]])
    """
    assert run_program(tmp_path, program) == [[3, 3, 5, 3, 7], [1, 0]]


@pytest.mark.parametrize(("read", "level"), [("settings.SCALE", "triggered"), ("1", "reached")])
def test_impact_tells_a_kernel_that_reads_a_setting(tmp_path, read, level):
    program = f"""
        import types
        settings = types.ModuleType("settings")
        settings.SCALE = tl.constexpr(3)

        @triton.jit
        def kernel(out):
            tl.store(out, tl.full((), {read}, tl.int32))

        print(json.dumps(kernel.cache_key))
    """
    report = tmp_path / "report.json"
    run_program(
        tmp_path, program, "-m", "autopatch", "impact", f"--output={report}", "--", sys.executable
    )
    rows = {row["id"]: row for row in json.loads(report.read_text())["patches"]}
    assert rows["triton.cache_ignores_constants"]["level"] == level


def test_a_sound_entry_is_a_hit_and_each_damaged_one_is_written_again(tmp_path):
    program = """
        from pathlib import Path

        @triton.jit
        def kernel(out):
            tl.store(out, 42)

        binary = compile_for_a_gpu(kernel).asm["cubin"]
        (entry,) = [path.parent for path in Path(os.environ["TRITON_CACHE_DIR"]).glob("*/*.cubin")]

        def is_compiled_again(name, content):
            (entry / name).write_bytes(content)
            (entry / "kernel.ptx").write_text("stays if the entry is served")
            assert compile_for_a_gpu(kernel).asm["cubin"] == binary
            return ".version" in (entry / "kernel.ptx").read_text()

        metadata = (entry / "kernel.json").read_bytes()
        damaged = [("kernel.cubin", each) for each in (b"", binary[:-1], bytes(len(binary)))]
        damaged += [("kernel.json", each) for each in (metadata[:-1], bytes(len(metadata)))]
        damaged += [("__grp__kernel.json", b'{"child')]
        cases = [("kernel.cubin", binary), *damaged]
        print(json.dumps([is_compiled_again(*case) for case in cases]))
    """
    assert run_program(tmp_path, program) == [False] + [True] * 6
