"""`patch.diff`: a library behaves as after `patch`, and a diff follows it through upgrades."""

import shutil

import pytest
from sandbox import DIFF, FIXED, OPS, PATCHED, ROOT, SCALE, SHOW, UNPATCHED, USER


def with_diff(box, text=DIFF):
    path = box.patch(body="patch.diff('fix.diff')", affects=">=0")
    (path.parent / "fix.diff").write_text(text, newline="")
    return path.parent / "fix.diff"


def test_a_diff_through_upgrades(box):
    with_diff(box)
    box.toylib("1.1", ops=f"import os\n\n\n{OPS}".replace("LIMIT = 1", "LIMIT = 2"))
    assert box.output(SHOW) == PATCHED
    box.toylib("2.0", ops=OPS.replace("else x", "else x * factor"))
    assert box.output(SHOW) == PATCHED and box.state() == "unaffected"
    assert "can be deleted" in box.cli("status").stdout
    for version in ("3.0", "3.0.dev1"):
        box.toylib(version, ops=OPS.replace("x >= 0", "x > 0"))
        done = box.run(SHOW)
        (warning,) = done.stderr.splitlines()
        assert done.stdout.strip() == UNPATCHED and "conflicts with toylib 3.0" in warning
    box.toylib("4.0", __init__="")
    (box.site / "toylib/ops.py").unlink()
    assert "toylib/ops.py does not exist" in box.run("import toylib").stderr


NEW = """\
--- /dev/null
+++ b/src/toylib/extra/signs.py
@@ -0,0 +1,2 @@
+def double(x):
+    return 2 * x
--- a/tests/test_toylib.py
+++ b/tests/test_toylib.py
@@ -1 +1 @@
-old
+new
--- a/src/toylib/__init__.py
+++ b/src/toylib/__init__.py
@@ -1 +1 @@
-from .ops import scale
\\ No newline at end of file
+from .extra.signs import double as scale
"""


def test_a_diff_adds_modules_and_packages(box):
    box.toylib()
    with_diff(box, NEW)
    code = f"{SHOW}; import inspect; print(inspect.getsource(toylib.scale))"
    assert box.output(code).split("\n")[:2] == [PATCHED, "def double(x):"]
    assert box.state() == "applied" and not (box.site / "toylib/extra").exists()


def test_the_lock_and_the_digest_cover_the_diff_but_not_its_line_ends(box):
    box.toylib()
    path = with_diff(box)
    digest = box.json("status")["digest"]
    box.cli("lock")
    path.write_bytes(DIFF.replace("\n", "\r\n").encode())
    assert box.output(SHOW, AUTOPATCH_LOCK="autopatch.lock") == PATCHED
    path.write_text(DIFF.replace("else x * factor", "else factor * x"))
    assert box.json("status")["digest"] != digest
    assert "has changed" in box.run(SHOW, exits=1, AUTOPATCH_LOCK="autopatch.lock").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIFF.replace("ops.py", "kernel.cu"), "not Python source"),
        (DIFF.replace("ops.py", "table.txt"), "not Python source"),
        (DIFF.replace("toylib/", "toylib/../"), "leaves the package"),
        (DIFF[:-30].rpartition("\n")[0], "other lines than its header counts"),
        ("", "changes no module of toylib"),
    ],
)
def test_a_diff_that_cannot_be_used(box, text, cause):
    box.toylib()
    with_diff(box, text)
    (warning,) = box.run(SHOW).stderr.splitlines()
    assert cause in warning


def test_a_new_hard_link_or_date_disturbs_no_running_job(team):
    team.toylib(a=SCALE, b=USER)
    team.add(a=SCALE.replace("1", "100"), b=USER.replace("scale()\n", "scale() // 100\n"))
    code = """
        import os, toylib.a
        path = toylib.__path__[0] + "/b.py"
        os.link(path, "link"), os.unlink("link"), os.utime(path, (1, 1))
        import toylib.b
        print(toylib.b.f(), toylib.a.scale())
    """
    assert team.output(code) == "10 100"


def test_a_diff_may_touch_the_import_of_an_optional_dependency(team):
    start = (
        "try:\n    from . import gpu\nexcept ImportError:\n    gpu = None\nfrom .ops import scale\n"
    )
    team.toylib(__init__=start, gpu="import cupy\n")
    team.add(gpu="import cupy as cp\n", ops=FIXED)
    assert team.output(SHOW) == PATCHED and team.state() == "applied"


def test_pkgutil_lists_what_a_diff_adds_and_not_what_it_deletes(team):
    start = "import pkgutil\nNAMES = [(m.name, m.ispkg) for m in pkgutil.iter_modules(__path__)]\n"
    team.toylib(__init__=start, fast="x = 1\n", grown="x = 1\n")
    team.add(
        fast=None, grown=None, new="", **{"grown/__init__": "x = 2\n", "grown/part": "y = 3\n"}
    )
    code = """
        import importlib.util, sys, toylib
        sys.path_importer_cache.clear()
        import toylib.grown.part, toylib.new
        print(toylib.NAMES, toylib.grown.x, importlib.util.find_spec("toylib.fast"))
    """
    assert team.output(code) == "[('grown', True), ('new', False), ('ops', False)] 2 None"


def test_a_deleted_module_is_gone(team):
    start = "try:\n    from .fast import scale\nexcept ImportError:\n    from .ops import scale\n"
    team.toylib(__init__=start, fast=OPS, ops=FIXED)
    team.add(fast=None)
    assert team.output(SHOW) == PATCHED and team.state() == "applied"


def test_pdb_finds_a_function_that_a_diff_has_moved(team):
    team.toylib()
    team.add(ops="A = 1\n\n\n" + FIXED)
    code = """
        import toylib, pdb
        line = pdb.find_function("scale", toylib.ops.__file__)[2]
        print(line, toylib.scale.__code__.co_firstlineno)
    """
    assert team.output(code) == "8 8"


def with_built_in(box, library):
    shutil.copytree(ROOT / "patches" / library, box.site / "autopatch/patches" / library)


def test_coverage_measures_and_runs_the_edited_text(team):
    with_built_in(team, "coverage")
    team.toylib(tool="print('old')\n")
    team.add(tool="from .new import g\nprint(g())\n", new="def g():\n    return 'new'\n")
    assert (
        team.call("-m", "coverage", "run", "--source=toylib", "-m", "toylib.tool").stdout == "new\n"
    )
    rows = [line.split() for line in team.call("-m", "coverage", "report").stdout.splitlines()]
    assert [row[1:] for row in rows if row[0].endswith(("new.py", "tool.py"))] == [
        ["2", "0", "100%"]
    ] * 2


@pytest.mark.slow
def test_numbas_cache_serves_neither_side_the_others_code(team):
    pytest.importorskip("numba")
    with_built_in(team, "numba")
    kernel = "import numba\n@numba.njit(cache=True)\ndef f():\n    return 1\n"
    team.toylib(kernel=kernel)
    code = "from toylib.kernel import f; print(f(), sum(f.stats.cache_hits.values()))"
    assert team.output(code) == "1 0"
    team.add(kernel=kernel.replace("1", "2"))
    assert [team.output(code), team.output(code)] == ["2 0", "2 1"]
    assert team.output(code, AUTOPATCH_DISABLE=1) == "1 1"
