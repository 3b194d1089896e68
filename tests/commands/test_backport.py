"""`backport`, on a small history that has a commit of each kind."""

import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from sandbox import OPS, PATCHED, SHOW, Sandbox, write

from autopatch._authoring.backport.waiting import Waiting

MORE = "".join(f"\n\n\n\ndef {name}():\n    return '{name}'\n" for name in "abcdefg")
TESTS = """\
import unittest

import toylib
from helpers import ONE
from toylib import ops


class Scale(unittest.TestCase):
    def test_positive(self):
        assert toylib.scale(ONE) == 2

    def test_limit(self):
        assert ops.LIMIT == 1
"""
NASTY = 'Fix """negatives""" $(touch pwned) \\N \x1b[31m'
COIN = """
def test_coin():
    import os, pathlib
    count = pathlib.Path(os.environ["HOME"], "count")
    count.write_text(count.read_text() + "x" if count.exists() else "x")
    assert len(count.read_text()) % 2
"""


class Repository:
    def __init__(self, folder):
        self.folder, self.hashes = folder, {}
        folder.mkdir()
        self.git("init", "-q")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.folder, text=True)

    def commit(self, label, subject, change=("", ""), test="", **files):
        ops, tests = self.folder / "src/toylib/ops.py", self.folder / "tests/test_ops.py"
        for name, text in files.items():
            write(self.folder / name, text)
        ops.write_text(ops.read_text().replace(*change))
        tests.write_text(tests.read_text() + test)
        self.git("add", ".")
        self.git("commit", "-qm", subject)
        self.hashes[label] = self.git("rev-parse", "HEAD").strip()


def returns(name, value):
    return f"\ndef test_{name}_{value}():\n    assert ops.{name}() == '{value}'\n"


def make_history(folder):
    repo = Repository(folder)
    files = {
        "LICENSE": "Upstream's licence.",
        "src/toylib/__init__.py": "from .ops import scale",
        "src/toylib/ops.py": OPS + MORE,
        "tests/test_ops.py": TESTS,
        "tests/helpers.py": "ONE = 1",
    }
    repo.commit("release", "Start", **files)
    repo.git("tag", "toylib-v1.0")
    repo.git("remote", "add", "origin", "https://user:token@example.org/toy/toylib.git")
    later = {
        "src/toylib/later.py": "",
        "tests/test_ops.py": TESTS.replace("import toylib\n", "import math\nimport toylib.later\n")
        + "\n    def twice(self, x):\n        return math.fsum([x, x])\n",
    }
    repo.commit("feature", "Add a feature", ("'g'", "'G'"), **later)
    negative = "\n    def test_negative(self):\n        assert toylib.scale(-1) == self.twice(-1)\n"
    repo.commit("proved", NASTY, ("else x\n", "else x * factor\n"), negative)
    repo.commit(
        "breaks", "Fix a", ("LIMIT = 1", "LIMIT = 2"), "\ndef test_2(): assert ops.LIMIT == 2\n"
    )
    repo.commit("not-affected", "Fix b", ("'b'", "'b' + ''"), returns("b", "b"))
    repo.commit("untested", "Fix c", ("'c'", "'C'"))
    repo.commit("still", "Fix d", ("'d'", "'D'"), returns("d", "other"))
    repo.commit("helper", "Fix e", ("'e'", "'e'\nnew = 1"), "\ndef test_new(): assert ops.new\n")
    repo.commit("flaky", "Fix f", ("'f'", "'F'"), COIN)
    repo.commit("conflict", "Fix g", ("'G'", "'GG'"))
    repo.commit("native", "Fix the kernel", ("'a'", "'A'"), **{"csrc/kernel.cu": "// new"})
    return repo


@pytest.fixture(scope="module")
def judged(unpacked_wheel, tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("backport"), unpacked_wheel)
    box.toylib(ops=OPS + MORE)
    repo = make_history(box.folder / "work")
    repo.git("clone", "-q", "--bare", ".", box.folder / "bare")
    return box, repo, backport(box, "--repo", repo.folder, "--into", box.catalogue)


def backport(box, *arguments):
    arguments = ("--area-seconds=1", *arguments)
    rows = box.json("backport", "toylib", *arguments, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)["commits"]
    return {row["commit"]: row for row in rows}


def test_a_history_from_verdicts_to_verify(judged):
    box, repo, rows = judged
    expected = {
        "proved": ("proved", "test_negative: AssertionError"),
        "breaks": ("breaks", "test_limit"),
        "not-affected": ("not-affected", ""),
        "untested": ("unproved", "no test"),
        "still": ("unproved", "still fail"),
        "helper": ("unproved", "missing name"),
        "flaky": ("unproved", "flaky"),
        "conflict": ("conflict", "toylib/ops.py"),
        "native": ("native", "csrc/kernel.cu"),
    }
    assert list(rows) == [repo.hashes[label] for label in expected]
    for label, (verdict, words) in expected.items():
        row = rows[repo.hashes[label]]
        assert (row["verdict"], words in row["detail"]) == (verdict, True), row
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert not list((box.site / "toylib").rglob("*.pyc")) and not list(box.folder.rglob("pwned"))

    again = backport(box, "--repo", box.folder / "bare")
    assert [row["seconds"] for row in again.values()] == [None] * len(rows)
    assert [row["verdict"] for row in again.values()] == [row["verdict"] for row in rows.values()]

    (folder,) = (box.catalogue / "toylib").iterdir()
    assert (folder / "LICENSE").read_text() == "Upstream's licence."
    (listed,) = box.json("list")["patches"]
    assert listed["upstream"] == f"https://example.org/toy/toylib/commit/{repo.hashes['proved']}"
    assert listed["title"] == NASTY.replace("\x1b", "")
    named = ("--repo", repo.folder, repo.hashes["untested"], "--into", box.folder / "more")
    assert not backport(box, *named)[repo.hashes["untested"]]["written"]
    assert backport(box, *named, "--take-unproved")[repo.hashes["untested"]]["written"]
    shutil.rmtree(repo.folder)
    assert box.output(SHOW) == PATCHED
    assert box.json("verify")["patches"][0]["verdict"] == "fixed"


@pytest.fixture
def small(box):
    box.toylib(ops=OPS + MORE)
    repo = Repository(box.folder / "work")
    files = {"src/toylib/ops.py": OPS + MORE, "tests/test_ops.py": "from toylib import ops\n"}
    repo.commit("release", "Start", **files)
    repo.git("tag", "v1.0.0")
    return repo


def test_overlaps_and_built_in_patches_are_reported(box, small):
    box.patch(into=box.site / "autopatch/patches")
    negative = "\ndef test_negative(): assert ops.scale(-1) == -2\n"
    small.commit("covered", "Fix negatives", ("else x\n", "else x * factor\n"), negative)
    small.commit("first", "Fix a", ("'a'", "'A'"), returns("a", "A"))
    small.commit("between", "Tidy", ("'A'", "'a' or 'A'"))
    small.commit("between", "Tidy", ("'a' or 'A'", "'a'"))
    small.commit("second", "Fix a again", ("'a'", "'AA'"), returns("a", "AA"))
    covered, first, second = backport(box, "--repo", small.folder, "--into", "out").values()
    assert [row["verdict"] for row in (covered, first, second)] == ["proved"] * 3
    assert "toylib.fix already covers it" in covered["detail"]
    assert [path.name for path in (box.cwd / "out/toylib").iterdir()] == [
        first["written"].split("/")[-1]
    ]
    assert "the same lines as fix_a_" in second["detail"]


def test_tests_inside_the_package(box, small):
    files = {
        "src/toylib/tests/__init__.py": "",
        "src/toylib/sub/tests/__init__.py": "",
        "src/toylib/sub/tests/test_b.py": "from ... import ops\ndef test_b(): assert ops.b()",
        "src/toylib/tests/data/a.txt": "A",
        "src/toylib/tests/test_a.py": "import pathlib\nfrom .. import ops\ndef test_a():\n"
        "    assert ops.a() == (pathlib.Path(__file__).parent / 'data/a.txt').read_text()",
    }
    small.commit("fix", "Return A", ("'a'", "'A'"), **files)
    (row,) = backport(box, "--repo", small.folder).values()
    assert row["verdict"] == "proved", row


def judge(box, repo, *arguments):
    """The rows, by the labels of their commits."""
    rows = backport(box, "--repo", repo.folder, *arguments)
    return {label: rows[commit] for label, commit in repo.hashes.items() if commit in rows}


BREAKABLE = {
    "subtest": """
        import unittest
        from toylib import ops
        class Case(unittest.TestCase):
            def test_each(self):
                for name in "ab":
                    with self.subTest(name):
                        assert getattr(ops, name)() == name
        """,
    "teardown": """
        import pytest
        from toylib import ops
        @pytest.fixture
        def checked():
            yield
            assert ops.a() == 'a'
        def test_it(checked): pass
        """,
    "collection": "from toylib import ops\nassert ops.a() == 'a'\ndef test_it(): pass\n",
}


@pytest.mark.parametrize("where", BREAKABLE)
def test_a_test_of_the_release_breaks_wherever_it_fails(box, small, where):
    small.commit("release", "More tests", **{"tests/test_more.py": BREAKABLE[where]})
    small.git("tag", "-f", "v1.0.0")
    small.commit("fix", "Fix a", ("'a'", "'A'"), returns("a", "A"))
    assert judge(box, small)["fix"]["verdict"] == "breaks"


def test_a_stored_test_that_fails_in_a_subtest_shows_the_bug(box, small):
    test = BREAKABLE["subtest"].replace('in "ab"', 'in "a"').replace("== name", "== 'A'")
    small.commit("fix", "Fix a", ("'a'", "'A'"), **{"tests/test_a.py": test})
    assert judge(box, small, "--into", box.catalogue)["fix"]["written"]
    assert box.json("verify")["patches"][0]["verdict"] == "fixed"


def test_a_stored_test_that_leaves_a_hung_thread_shows_the_bug(box, small):
    test = (
        "import threading\nfrom toylib import ops\ndef test_it():\n    if ops.a() != 'A':\n"
        "        threading.Thread(target=threading.Event().wait).start()\n        assert False\n"
    )
    small.commit("fix", "Fix a", ("'a'", "'A'"), **{"tests/test_a.py": test})
    assert judge(box, small, "--into", box.catalogue)["fix"]["written"]
    assert box.json("verify", "--timeout", "30")["patches"][0]["verdict"] == "fixed"


def test_a_new_keyword_behind_a_decorator_proves_nothing(box, small):
    ops = OPS + MORE + "def logged(f):\n    return lambda **k: f(**k)\n@logged\ndef h(): pass\n"
    box.toylib(ops=ops)
    small.commit("release", "More", **{"src/toylib/ops.py": ops})
    small.git("tag", "-f", "v1.0.0")
    small.commit("fix", "Fix h", ("h()", "h(axis=0)"), "def test_h(): ops.h(axis=1)\n")
    assert "missing name" in judge(box, small)["fix"]["detail"]


def test_the_librarys_own_use_of_a_missing_name_is_a_bug(box, small):
    ops = OPS + MORE + "import math, os\ndef floor(x):\n    return os.floor(x)\n"
    box.toylib(ops=ops)
    small.commit("release", "More", **{"src/toylib/ops.py": ops})
    small.git("tag", "-f", "v1.0.0")
    small.commit("fix", "Fix floor", ("os.floor", "math.floor"), "def test_it(): ops.floor(1)\n")
    assert judge(box, small)["fix"]["verdict"] == "proved"


def test_a_test_may_use_a_later_name_for_what_the_release_has(box, small):
    exports = {"src/toylib/__init__.py": "from .ops import scale, first"}
    small.commit("name", "Export a as first", ("def b(", "first = a\ndef b("), **exports)
    small.commit("fix", "Fix a", ("'a'", "'A'"), "def test_a(): assert toylib.first() == 'A'\n")
    assert judge(box, small)["fix"]["verdict"] == "proved"


def test_commits_that_conflict_or_cannot_run_wait():
    chances = {"gpu": 1.0, "conflict": 0.9, "gpu too": 0.8, "plain": 0.5}
    files = {name: [name.split()[0]] for name in chances}
    waiting, order = Waiting(chances, files, "conflict".__eq__), []
    for _ in chances:
        order.append(waiting.take())
        waiting.note(order[-1], could_run="gpu" not in order[-1])
    assert order == ["gpu", "plain", "gpu too", "conflict"]


def test_what_upstream_did_to_a_fix_later(box, small):
    for name in "abcd":
        small.commit(
            name, f"Fix {name}", (f"'{name}'", f"'{name.upper()}'"), returns(name, name.upper())
        )
    small.commit("said", f"Back out\n\nThis reverts commit {small.hashes['a']}.", ("'A'", "'?'"))
    small.commit("silent", "Tidy", ("'B'", "'b'"))
    small.commit("out", 'Revert "Fix c"', ("'C'", "'c'"))
    small.commit("in", 'Revert "Revert "Fix c""', ("'c'", "'C'"))
    small.commit("mend", "Fix d again", ("'D'", "'D'.strip()"))
    rows = judge(box, small, "--into", "out")
    assert [rows[name]["verdict"] for name in "abcd"] == ["reverted"] * 2 + ["proved"] * 2
    assert [bool(rows[name]["written"]) for name in "abcd"] == [False, False, True, True]
    assert small.hashes["silent"][:10] in rows["b"]["detail"]
    assert rows["d"]["mended_by"] == [small.hashes["mend"]]


def test_the_fix_of_a_warning_is_proved_and_kept(box, small):
    warning = "__import__('warnings').warn('Old', DeprecationWarning) or 'a'"
    box.toylib(ops=(OPS + MORE).replace("'a'", warning))
    small.commit("release", "Warn", ("'a'", warning))
    small.git("tag", "-f", "v1.0.0")
    small.commit("fix", "Fix a warning", (warning, "'a'"), returns("a", "a"))
    assert "DeprecationWarning: Old" in judge(box, small, "--into", box.catalogue)["fix"]["detail"]
    assert box.json("verify")["patches"][0]["verdict"] == "fixed"


def test_a_conflict_gets_the_earlier_lines_that_it_needs_and_no_others(box, small):
    helper = "def _sized(x, factor):\n    size = abs(x) * factor\n    return size\n\n\ndef scale("
    small.commit("helper", "Make a helper", ("def scale(", helper))
    small.commit(
        "other", "Tidy", ("    return x * factor if", "    x = +x\n    return x * factor if")
    )
    small.commit("form", "Reword", ("if x >= 0 else x", "if not x < 0 else x"))
    negative = "def test_negative(): assert ops.scale(-1) == -2\n"
    small.commit("fix", "Fix negatives", ("else x\n", "else -_sized(x, factor)\n"), negative)
    small.commit("new", "Write h", ("def g(", "def h():\n    return 1 + 1\n\n\ndef g("))
    small.commit("absent", "Fix h", ("1 + 1", "3"), "def test_h(): assert ops.h() == 3\n")
    rows = judge(box, small, "--into", box.catalogue)
    assert (rows["fix"]["verdict"], rows["fix"]["adapted"]) == ("proved", True)
    assert rows["fix"]["takes_from"] == [small.hashes["helper"]]
    assert "+x" not in (Path(rows["fix"]["written"]) / "fix.diff").read_text().replace("\n+", "")
    assert box.output(SHOW) == PATCHED
    assert (rows["absent"]["verdict"], rows["absent"]["detail"]) == (
        "not-affected",
        "the release has no h",
    )


def test_a_fix_that_applies_but_builds_on_an_earlier_change(box, small):
    small.commit("limit", "Raise the limit", ("'b'", "'B'"))
    small.commit("fix", "Fix a", ("'a'", "'A' + b()"), returns("a", "AB"))
    row = judge(box, small)["fix"]
    assert (row["verdict"], row["takes_from"]) == ("proved", [small.hashes["limit"]]), row


def test_features_are_told_from_fixes_and_not_written(box, small):
    small.commit("quiet", "Preserve the case in a", ("'a'", "'A'"), returns("a", "A"))
    small.commit("feature", "Add support for capitals", ("'b'", "'B'"), returns("b", "B"))
    small.commit("untested", "Tidy", ("'c'", "'C'"))
    small.commit("change", "Align d with another library", ("'d'", "'D'"), returns("d", "D"))
    new_type = ("'e'", "Letter('E')\nclass Letter(str): pass")
    small.commit("type", "Make sure that e gives a Letter", new_type, returns("e", "E"))
    rows = judge(box, small, "--into", "out")
    assert {label: bool(row["written"]) for label, row in rows.items()} == {
        "quiet": True,
        "feature": False,
        "change": False,
        "type": False,
    }
    assert judge(box, small, small.hashes["feature"], "--into", "out")["feature"]["written"]
    write(box.cwd / "test_ours.py", "def test_it(): pass")
    assert "1 passed" in box.call("-m", "pytest", "-q").stdout


def test_a_speed_up_or_a_new_error_is_not_written_unless_it_closes_a_hole(box, small):
    raises = "\ndef test_{0}():\n    import pytest\n    pytest.raises(ValueError, ops.{0})\n".format
    small.commit("hole", "Fix a path traversal", ("'a'", "int('a')"), raises("a"))
    small.commit("strict", "Fix the check of b", ("'b'", "int('b')"), raises("b"))
    small.commit("faster", "Avoid a copy where possible", ("'d'", "'D'"), returns("d", "D"))
    small.commit("worded", "Better error message", ("'c'", "'C'"), returns("c", "C"))
    rows = judge(box, small, "--into", "out")
    assert {row["verdict"] for row in rows.values()} == {"proved"}
    assert [label for label, row in rows.items() if row["written"]] == ["hole"]


def test_the_clone_is_read_alike_however_it_is_set_up(box, small):
    small.git("clone", "-q", "--bare", ".", bare := box.folder / "bare")
    small.git("clone", "-q", ".", plain := box.folder / "plain")
    small.commit("fix", "Fix a", ("'a'", "'A'"), returns("a", "A"))
    settings = "[color]\nui = always\n[safe]\nbareRepository = explicit\n[diff]\nnoprefix = true"
    write(box.folder / ".gitconfig", settings)
    for clone in (bare, plain):
        small.git("-C", clone, "fetch", "-q")
        small.git("-C", clone, "config", "color.ui", "always")
    for clone in (bare, plain / "tests"):
        (row,) = backport(box, "--repo", clone, "--fresh").values()
        assert row["verdict"] == "proved"
    small.git("config", "uploadpack.allowFilter", "true")
    small.git("clone", "-q", "--filter=blob:none", small.folder.as_uri(), box.folder / "partial")
    assert "partial clone" in box.refusal("backport", "toylib", "--repo", box.folder / "partial")


def test_a_missing_dependency_is_named_and_installing_it_keeps_other_verdicts(box, small):
    files = {
        "requirements-test.txt": "extra-py>=1",
        "tests/conftest.py": "pytest_plugins = ['tests.fixtures.files']",
        "tests/fixtures/files.py": "import pytest\n@pytest.fixture\ndef capital(): return 'A'",
        "tests/test_extra.py": "import extra\nfrom toylib import ops\ndef test_it(): extra.use\n",
    }
    small.commit("release", "More", **files)
    small.git("tag", "-f", "v1.0.0")
    small.commit("a", "Fix a", ("'a'", "'A'"), "def test_a(capital): assert ops.a() == capital\n")
    small.commit("same", "Fix c", ("'c'", "'c' + ''"), returns("c", "c"))
    more = files["tests/test_extra.py"] + "def test_b(): assert ops.b() == extra.use\n"
    small.commit("b", "Fix b", ("'b'", "'B'"), **{"tests/test_extra.py": more})
    assert "install extra-py`" in box.cli("backport", "toylib", "--repo", small.folder).stderr
    rows = judge(box, small)
    assert (rows["a"]["verdict"], rows["b"]["verdict"]) == ("proved", "unproved")
    assert "could not be imported" in rows["a"]["detail"]
    box.library("extra", "1", {"extra.py": "use = 'B'"}, distribution="extra-py")
    rows = judge(box, small)
    assert (rows["b"]["verdict"], rows["same"]["seconds"]) == ("proved", None)


@pytest.fixture
def slow(small):
    small.commit(
        "slow",
        "Fix b",
        ("'b'", "'B' + '' + ''\n"),
        "def test_slow(): __import__('time').sleep(600)\n",
    )
    small.commit("quick", "Fix a", ("'a'", "'A'"), returns("a", "A"))
    return small


def test_list_runs_no_test(box, slow):
    assert [row["verdict"] for row in judge(box, slow, "--list").values()] == ["applies"] * 2


def test_a_run_that_is_stopped_writes_and_sums_up_what_it_has_proved(box, slow):
    arguments = ["backport", "toylib", "--repo", slow.folder, "-j1", "--into"]
    with subprocess.Popen(
        [box.python, "-m", "autopatch", *arguments, "first"],
        cwd=box.cwd,
        env=box.environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD=1),
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout.readline().startswith("proved")
        process.send_signal(signal.SIGTERM)
        assert "Stopped with 1 not judged" in process.stdout.read()
        assert process.wait() == 130
    assert box.json(*arguments, "second", "--max-minutes", 0.05)["not_judged"] == 1
    assert len(list(box.cwd.glob("*/toylib/fix_a_*/fix.diff"))) == 2


def test_each_obstacle_gets_one_error(box, small):
    def refusal(repo=small.folder, library="toylib"):
        return box.refusal("backport", library, "--repo", repo)

    assert "not a git repository" in refusal(box.cwd)
    assert "is not installed" in refusal(library="missing")
    assert "not the repository of packaging" in refusal(library="packaging")
    small.commit("needs", "More", test="import not_installed\n")
    small.git("clone", "-q", "--depth=1", small.folder.as_uri(), box.folder / "shallow")
    assert "shallow" in refusal(box.folder / "shallow")
    small.git("tag", "-f", "v1.0.0")
    assert "need not_installed" in refusal()
    small.git("tag", "-d", "v1.0.0")
    assert "--since" in refusal()


def test_upstreams_tests_leave_the_users_temporary_folders_alone(box):
    write(box.cwd / "test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'a').touch()\n")
    (temporary := box.folder / "temporary").mkdir()
    code = "from autopatch._base.pytest_run import run; run('.', ['test_a.py'], (), (), 0, print)"
    assert "'outcome': 'passed'" in box.call("-c", code, TMPDIR=temporary).stdout
    assert list(temporary.iterdir()) == []


def test_a_test_that_ships_beside_its_module_is_no_part_of_the_diff(box):
    shipped = "from toylib import ops\n"
    box.toylib(ops=OPS + MORE, ops_test=shipped)
    repo = make_history(box.folder / "work")
    repo.git("reset", "-q", "--hard", "toylib-v1.0")
    repo.commit("ships", "Ship a test", **{"src/toylib/ops_test.py": shipped})
    repo.git("tag", "-f", "toylib-v1.0")
    repo.commit(
        "fix", "Fix a", ("'a'", "'A'"), **{"src/toylib/ops_test.py": shipped + returns("a", "A")}
    )
    (row,) = backport(box, "--repo", repo.folder, "--into", box.catalogue).values()
    assert "ops_test" not in Path(row["written"], "fix.diff").read_text()
