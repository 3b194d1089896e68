"""`patch.edit`: the module runs from edited text, and all that read source see that text."""

import os

import pytest
from sandbox import BROKEN, EDIT, FIX, OPS, PATCHED, SHOW, UNPATCHED, write

STATE = "import autopatch; print(autopatch.status()[0]['state'])"
CACHING = {"PYTHONDONTWRITEBYTECODE": ""}


@pytest.fixture
def edited(box):
    box.toylib()
    box.patch(body=EDIT)
    return box


def test_an_edit_is_in_force_and_leaves_the_library_as_it_was(edited):
    for _ in range(2):
        assert edited.output(f"{SHOW}; {STATE}", **CACHING).split() == [PATCHED, "applied"]
    assert (edited.site / "toylib/ops.py").read_text() == OPS
    assert edited.output(SHOW, AUTOPATCH_DISABLE=1, **CACHING) == UNPATCHED
    assert edited.output(SHOW, **CACHING) == PATCHED


def test_readers_of_source_see_the_edit_under_the_real_names(edited):
    code = """
        import inspect, linecache, pickle, toylib
        from toylib import ops
        for clear in (lambda: None, linecache.checkcache, linecache.clearcache):
            clear()
            assert "else x * factor" in inspect.getsource(ops.scale)
            assert "else x * factor" in inspect.getsource(ops)
        assert "else x * factor" in ops.__loader__.get_source("toylib.ops")
        assert pickle.loads(pickle.dumps(ops.__spec__)) == ops.__spec__
        print(ops.__file__, ops.scale.__code__.co_filename, type(ops.__loader__).__name__)
    """
    path = str(edited.site / "toylib/ops.py")
    assert edited.output(code).split() == [path, path, "SourceFileLoader"]


def test_pdb_stops_at_a_breakpoint_and_lists_the_edit(edited):
    code = """
        import io, pdb, toylib
        commands = f"b {toylib.ops.__file__}:7\\nc\\nc\\n"
        pdb.Pdb(stdin=io.StringIO(commands), stdout=(out := io.StringIO()), readrc=False).run(
            "toylib.scale(-1)"
        )
        print(out.getvalue())
    """
    assert "-> return x * factor if x >= 0 else x * factor" in edited.output(code)


NESTED = """
def one():
    return 1
class Box:
    @staticmethod
    def two():
        def inner():
            return 1
        return inner() + 10
"""


@pytest.mark.parametrize(
    ("within", "expected"),
    [
        ("one", "5 11"),
        ("Box", "1 15"),
        ("Box.two.inner", "1 15"),
        ("Box.two.<locals>.inner", "1 15"),
    ],
)
def test_within_names_a_definition(box, within, expected):
    box.toylib(nested=NESTED)
    box.patch(body=f"patch.edit('toylib.nested', 'return 1', 'return 5', {within!r})")
    assert box.output("from toylib.nested import *; print(one(), Box.two())") == expected


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("'toylib.late', 'gone', 'x'", "its anchor 'gone' is not in toylib.late"),
        ("'toylib.late', 'return 1', 'x'", "occurs 2 times"),
        ("'toylib.late', 'return 1', 'x', 'gone'", "toylib.late defines no gone"),
        ("'toylib.late', '+ 10', '+'", "does not compile"),
        ("'toylib.gone', 'a', 'b'", "toylib.gone has no source file"),
    ],
)
def test_a_patch_applies_wholly_or_not_at_all(box, second, cause):
    box.toylib(late=NESTED)
    box.patch(body=f"{EDIT}\npatch.edit({second})\n{FIX}")
    box.patch("toylib.other", "patch.edit('toylib.ops', 'LIMIT = 1', 'LIMIT = 2')")
    done = box.run(f"{SHOW}; import toylib.late; print(toylib.ops.LIMIT); {STATE}", "-W", "error")
    assert done.stdout.split() == [UNPATCHED, "2", "failed"]
    (warning,) = done.stderr.splitlines()
    assert cause in warning
    assert cause in box.run(SHOW, exits=1, AUTOPATCH_STRICT=1).stderr
    assert box.state("") == "failed"


def test_edits_stack_with_each_other_and_with_hooks(edited):
    edited.patch(
        "toylib.more", "patch.edit('toylib.ops', 'else x * factor', 'else x * factor * 3')"
    )
    edited.patch("toylib.wrap", FIX.replace("original(abs(x), factor) *", "original(x) - 0 *"))
    assert edited.output(SHOW) == "-6"
    assert {row["state"] for row in edited.rows().values()} == {"applied"}


@pytest.mark.parametrize(
    ("ending", "state"),
    [
        ("else x", "applied"),
        ("else x * factor", "unaffected"),
        ("else x + x", "unaffected"),
        ("else -abs(x)  # else x + x", "untested"),
    ],
)
def test_where_the_version_cannot_tell_the_anchor_does(box, ending, state):
    box.toylib("1.5.dev0", ops=OPS.replace("else x", ending))
    body = "patch.edit('toylib.ops', 'else x\\n', 'else x * factor\\n', fixed=['else x+x'])"
    mark = "patch.after('toylib')(lambda module: print('hook'))"
    box.patch(body=f"{body}\n{mark}")
    assert box.output(f"import toylib; {STATE}").split() == ["hook"] * (state == "applied") + [
        state
    ]
    assert box.state("") == state.replace("applied", "pending")
    box.run("import autopatch; autopatch.require('toylib')", exits=int(state == "untested"))


def test_alternatives_optional_edits_and_names(box):
    box.toylib()
    body = """
        patch.edit("toylib.old_ops", "a", "b").otherwise(
            "toylib.ops", "else x", "else _double(x)", names={"_double": lambda x: 2 * x}
        )
        patch.edit("toylib.ops", "not there", "x", optional=True)
    """
    box.patch(body=body)
    assert box.output(f"{SHOW}; import autopatch; autopatch.require('toylib')") == PATCHED


def test_a_module_that_was_loaded_earlier_fails_the_patch(edited):
    write(edited.site / "aa_early.pth", "import toylib")
    row = edited.rows()["toylib.fix"]
    assert row["state"] == "failed" and "imported before" in row["reason"]


def test_the_librarys_own_init_a_reload_and_dash_m(box):
    box.toylib(__init__="VALUE = 1", tool="print('old', __name__)")
    box.patch(
        body="patch.edit('toylib', '= 1', '= 2')\npatch.edit('toylib.tool', \"'old'\", \"'new'\")"
    )
    code = "import importlib, toylib; print(toylib.VALUE, importlib.reload(toylib).VALUE)"
    assert box.output(code) == "2 2"
    assert box.call("-m", "toylib.tool").stdout == "new __main__\n"


def test_a_file_that_is_imported_under_another_name(box):
    box.toylib(**{"backend/mm": "VALUE = 1"})
    box.patch(body="patch.edit('toylib.backend.mm', '= 1', '= 2')")
    code = "import sys, toylib; sys.path += [toylib.__path__[0] + '/backend']; import mm"
    assert box.output(f"{code}; print(mm.VALUE)") == "2"


def test_an_error_of_a_new_line_is_the_librarys_own(edited):
    edited.patch("toylib.bad", "patch.edit('toylib.ops', 'LIMIT = 1', 'from os import later')")
    stderr = edited.run(SHOW, exits=1).stderr
    assert "    from os import later\n" in stderr and "ImportError" in stderr
    assert "utopatch" not in stderr


def test_an_uncaught_traceback_shows_the_line_that_ran_also_in_a_thread(edited):
    edited.patch(body="patch.edit('toylib.ops', 'else x', 'else x.missing')")
    threaded = "import threading; threading.Thread(target=toylib.scale, args=[-1]).start()"
    for code in (SHOW, f"import toylib; {threaded}", f"import threading, toylib; {threaded}"):
        assert "else x.missing\n" in edited.run(code, exits=None).stderr
    edited.same_without_hook(
        "import sys, toylib; assert sys.excepthook is sys.__excepthook__; 1 / 0", 1
    )


def test_the_modules_own_error_looks_as_it_does_unedited(edited):
    edited.toylib(ops=f"{OPS}\nraise ValueError('boom')")
    assert "boom" in edited.same_without_hook("import toylib", exits=1).stderr


def test_a_failed_hook_withdraws_an_edit_that_has_not_run(box):
    box.toylib(late="VALUE = 1")
    box.patch(body="patch.edit('toylib.late', '= 1', '= 2')" + BROKEN)
    assert box.run("from toylib.late import VALUE; print(VALUE)").stdout == "1\n"


def test_a_library_whose_assertions_pytest_would_rewrite(edited):
    write(edited.cwd / "conftest.py", "import pytest; pytest.register_assert_rewrite('toylib')")
    write(edited.cwd / "test_toy.py", "import toylib\ndef test(): assert toylib.scale(-1) == -2")
    assert "1 passed" in edited.call("-m", "pytest", "-p", "no:hypothesispytest").stdout


def test_a_library_that_runs_its_init_again_from_a_spec_of_paths(edited):
    code = f"""
        import importlib.util, pathlib, toylib
        folder = pathlib.Path(toylib.__file__).parent
        spec = importlib.util.spec_from_file_location(
            "toylib", str(folder / "__init__.py"), submodule_search_locations=[folder]
        )
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        {SHOW}
    """
    assert edited.output(code, AUTOPATCH_STRICT=1) == PATCHED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_source_in_another_encoding_with_windows_line_ends(edited, encoding):
    text = f"# coding: {encoding.removesuffix('-sig')}\n{OPS}\nNAME = 'é'\nODD = '\\d'"
    (edited.site / "toylib/ops.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    code = f"{SHOW}; print(ascii(toylib.ops.NAME))"
    assert edited.output(code, "-W", "error").split() == [PATCHED, "'\\xe9'"]


COMPILES = f"""
    import sys
    seen = []
    sys.addaudithook(lambda event, args: event == "compile" and seen.append(str(args[1])))
    {SHOW}
    print(any(name.endswith("ops.py") for name in seen))
"""


def test_the_cache_is_private_checked_and_optional(edited):
    cache = edited.folder / ".cache/autopatch"
    assert edited.output(COMPILES).split() == [PATCHED, "True"]
    assert edited.output(COMPILES).split() == [PATCHED, "False"]
    assert edited.output(COMPILES, "-O").split() == [PATCHED, "True"]
    assert cache.stat().st_mode & 0o077 == 0
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-3] + b"bad")
    assert edited.output(COMPILES).split() == [PATCHED, "True"]
    cache.chmod(0o777)
    assert edited.output(COMPILES).split() == [PATCHED, "True"]
    assert edited.output(SHOW, AUTOPATCH_CACHE_DIR=os.devnull) == PATCHED
    assert edited.output(SHOW, HOME="") == PATCHED


def test_the_cache_has_a_bounded_size(edited):
    old = write(edited.folder / "cache/old.autopatch", "")
    old.parent.chmod(0o700)
    os.truncate(old, 300 << 20)
    assert edited.output(SHOW, AUTOPATCH_CACHE_DIR=old.parent) == PATCHED
    assert not old.exists() and list(old.parent.iterdir())


def test_a_probe_reads_upstreams_text_and_not_an_edit(edited):
    probe = "patch.probe(lambda module: print(patch.source(module, 'scale')))"
    edited.patch("toylib.probed", probe + FIX, trust_version=False)
    assert edited.output("import toylib") == "defscale(x,factor=2):returnx*factorifx>=0elsex"


def test_the_cache_tag_follows_edits_of_any_library(edited):
    tag = "import autopatch, toylib; print(repr(autopatch.cache_tag({})))"
    first = edited.output(tag.format("'other'"))
    edited.patch(body=EDIT.replace("x * factor", "factor * x"))
    assert len({"''", first, edited.output(tag.format("'other'"))}) == 3
    edited.patch()
    assert edited.output(tag.format("'other'")) == "''" != edited.output(tag.format("'toylib'"))


def test_a_librarys_own_hooks_run_once_any_patch_is_selected(box):
    box.toylib()
    box.patch(body=EDIT, into=box.site / "autopatch/patches")
    box.library("compiler", "1.0", {"compiler.py": "KEYED = False"})
    text = """
        from autopatch import Library
        library = Library()
        library.after("compiler")(lambda module: library.set(module, "KEYED", True))
    """
    write(box.site / "autopatch/patches/compiler/library.py", text)
    code = "import compiler; print(compiler.KEYED); import toylib; print(compiler.KEYED)"
    assert box.output(code).split() == ["False", "True"]
