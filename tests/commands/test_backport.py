"""`backport`, on a small history that has a commit of each kind."""

import json
import shutil
import signal
import subprocess

import pytest
from sandbox import OPS, PATCHED, SHOW, Sandbox, write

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
    small.commit("revert", "Revert", ("'A'", "'a'"))
    small.commit("second", "Fix a again", ("'a'", "'AA'"), returns("a", "AA"))
    covered, first, second = backport(box, "--repo", small.folder, "--into", "out").values()
    assert [row["verdict"] for row in (covered, first, second)] == ["proved"] * 3
    assert "toylib.fix already covers it" in covered["detail"]
    assert [path.name for path in (box.cwd / "out/toylib").iterdir()] == [
        first["written"].split("/")[-1]
    ]
    assert "the same lines as u" in second["detail"]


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
    assert backport(box, "--repo", small.folder) == {}
    (row,) = backport(box, "--repo", small.folder, "--all").values()
    assert row["verdict"] == "proved", row


def test_an_interrupted_run_has_told_and_kept_what_it_knew(box, small):
    small.commit("quick", "Fix the kernel", ("'a'", "'A'"), **{"kernel.c": ""})
    small.commit(
        "slow", "Fix b", ("'b'", "'B'"), "\ndef test_slow():\n  import time; time.sleep(600)\n"
    )
    command = [box.python, "-m", "autopatch", "backport", "toylib", "--repo", small.folder, "-j1"]
    with subprocess.Popen(
        command, env=box.environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline().startswith("native")
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
    kept = [json.loads(path.read_text())[0] for path in box.folder.glob(".cache/**/*.json")]
    assert kept == ["native"]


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
