"""`add`, `edit`, and what `explain` shows of their patches."""

import subprocess
import sys
import textwrap

import pytest
from sandbox import DIFF, EDIT, FIXED, OPS, PATCHED, REPRODUCER, SHOW, write

MAIL = """\
From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001
From: A <a@example.org>
Subject: [PATCH {}/2] Scale \"\"\"negative\"\"\" \\N numbers,
 too

- a list in the message
---
 toylib/ops.py | 2 +-

diff --git a/toylib/ops.py b/toylib/ops.py
index 1111111..2222222 100644
{}--\x20
2.39.5

"""
HALF = DIFF.replace("else x * factor", "else x * 1")
REST = DIFF.replace("else x\n", "else x * 1\n")
TESTS = "--- a/tests/test_ops.py\n+++ b/tests/test_ops.py\n@@ -1 +1 @@\n-a\n+b\n"
FORMS = {
    "plain": DIFF,
    "series": MAIL.format(1, HALF) + MAIL.format(2, REST),
    "src": DIFF.replace("/toylib", "/src/toylib") + TESTS,
    "a checkout of the same name": DIFF.replace("/toylib", "/toylib/toylib"),
    "no prefix": DIFF.replace("a/toylib", "toylib").replace("b/toylib", "toylib"),
    "diff -u": DIFF
    .replace("a/toylib/ops.py", "/v/site-packages/toylib/ops.py\t2026-01-01 10:00:00")
    .replace("b/toylib/ops.py", "/tmp/mine.py\t2026-01-01 10:00:00"),
    "inside the package": DIFF.replace("a/toylib/ops.py", "ops.py.orig").replace("b/toylib/", ""),
    "a venv": DIFF.replace("a/toylib", "/opt/venv/lib/python3.12/site-packages/toylib"),
    "a message that quotes a diff": "commit " + "1" * 40 + "\nAuthor: A\n\n    Not this:\n\n"
    + textwrap.indent(HALF, "    ") + "\n" + DIFF,
    "a mail that quotes a diff": MAIL.format(1, DIFF).replace("- a list", HALF + "\nA list"),
    "colour": "".join(f"\x1b[31m{line}\x1b[m\n" for line in DIFF.splitlines()),
    "chat": f"Try this:\n\n```diff\n{DIFF.replace(chr(10) + ' ' + chr(10), chr(10) * 2)}```\nOK?",
    "indented": textwrap.indent(DIFF, "    "),
    "quoted": "".join(f"> {line}\n" for line in DIFF.splitlines()),
    "no-break spaces": DIFF.replace("\n ", "\n\xa0"),
    "trailing spaces": DIFF.replace("\n", "  \n"),
    "no last line end": DIFF.rstrip(),
    "windows": DIFF.replace("\n", "\r\n").encode("utf-16"),
    "byte order mark": DIFF.encode("utf-8-sig"),
}  # fmt: skip


def save(box, text):
    path = box.cwd / "my.diff"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_patch(box, form):
    box.toylib(distribution="Toy-Dist")
    write(box.site / "Toy_Dist-1.0.dist-info/top_level.txt", "toylib")
    done = box.cli("add", save(box, FORMS[form]), "--name", "fix", "--into", box.catalogue)
    assert ("tests/test_ops.py" in done.stdout) == (form == "src")
    assert (box.catalogue / "toylib/fix/fix.diff").read_text() == DIFF
    assert box.output(SHOW) == PATCHED and box.rows()["toylib.fix"]["version"] == "1.0"


def test_standard_input_a_default_name_and_a_default_folder(box):
    box.toylib()
    assert "autopatch init" in box.refusal("add", save(box, DIFF))
    box.cli("init", "patches")
    command = [box.python, "-m", "autopatch", "add", "-", "--kind", "crash"]
    subprocess.run(
        command, input=FORMS["series"], text=True, cwd=box.cwd, env=box.environment(), check=True
    )
    (row,) = box.json("list", AUTOPATCH_PATH="patches")["patches"]
    assert (row["id"], row["kind"]) == ("toylib.scale_negative_n_numbers_too", "crash")
    assert row["title"] == 'Scale """negative""" \\N numbers, too'
    box.cli("init", "more")
    assert "choose with --into" in box.refusal("add", "my.diff")
    write(box.cwd / "app/pyproject.toml", "")
    assert "exists already" in box.refusal("init", "app")


NATIVE = TESTS.replace("tests/test_ops.py", "{}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIFF + NATIVE.replace("{}", "toylib/kernel.cu"), "toylib/kernel.cu"),
        (DIFF + NATIVE.replace("{}", "csrc/ops.cpp"), "csrc/ops.cpp"),
        (DIFF + NATIVE.replace("{}", "toylib/../../evil.py"), "leaves the package"),
        (DIFF.replace("else x * factor", "else x *"), "does not compile"),
        (DIFF + "+    one more\n", "other lines than its header counts"),
        (DIFF.rpartition("+")[0], "other lines than its header counts"),
        (DIFF.replace("toylib", "missing"), "no library that is installed"),
        (DIFF.replace("\n+ ", "\n# ").replace("\n- ", "\n+ ").replace("\n# ", "\n- "), "already"),
        ("<html>", "web page"),
        pytest.param("--- a\n+++ b" + " " * 200000 + "x\n", "longer than 500", id="long name"),
        pytest.param("\n" * (7 << 20), "more than 200,000 lines", id="lines"),
        pytest.param(TESTS * 5001, "more than 5,000 files", id="files"),
        pytest.param(
            DIFF.replace("x * factor\n", "-" * 100_000 + "x\n"), "too deeply", id="nested"
        ),
        pytest.param(DIFF + "#" * (9 << 20), "larger than 8 MiB", id="huge"),
    ],
)
def test_a_refusal_writes_nothing(box, text, cause):
    box.toylib()
    assert cause in box.refusal("add", save(box, text), "--into", "patches")
    assert not (box.cwd / "patches").exists()


def test_a_later_diff_builds_on_an_earlier_one_and_a_rename_is_a_new_module(box):
    box.toylib(__init__="")
    rename = "diff --git a/toylib/ops.py b/toylib/v2.py\n"
    rename += "rename from toylib/ops.py\nrename to toylib/v2.py\n"
    for name, text in [("fix_9", HALF), ("fix_10", REST), ("a", rename)]:
        box.cli("add", save(box, text), "--name", name, "--into", box.catalogue)
    assert box.output("import toylib.v2; print(toylib.v2.scale(-1))") == PATCHED
    assert "No module named 'toylib.ops'" in box.run("import toylib.ops", exits=1).stderr


def editor(box, old, new):
    script = "import sys, pathlib\np = pathlib.Path(sys.argv[1])\n"
    path = write(
        box.cwd / "my editor.py", f"{script}p.write_text(p.read_text().replace({old!r}, {new!r}))"
    )
    return {"VISUAL": f"{sys.executable} '{path}'", "EDITOR": "false"}


def test_edit_saves_the_difference_and_goes_on_from_it(box):
    box.toylib()
    command = ("edit", "toylib.ops", "--name", "fix", "--into", box.catalogue)
    assert "Nothing was changed" in box.cli(*command, **editor(box, "?", "")).stdout
    box.cli(*command, **editor(box, "else x", "else x * 3"))
    assert box.output(SHOW) == "-3"
    box.cli(*command, **editor(box, "* 3", "* factor"))
    assert (box.catalogue / "toylib/fix/fix.diff").read_text() == DIFF

    refusal = box.refusal(*command, TMPDIR=box.cwd, **editor(box, "LIMIT = 1", "LIMIT ="))
    assert (
        "does not compile" in refusal and "LIMIT =\n" in (box.cwd / refusal.split()[-1]).read_text()
    )
    assert "exited with status 1" in box.refusal(
        *command, EDITOR="false", VISUAL="", TMPDIR=box.cwd
    )
    assert box.output(SHOW) == PATCHED and (box.site / "toylib/ops.py").read_text() == OPS


def test_explain_shows_edits_as_a_diff(box):
    box.patch(body=EDIT)
    assert "-else x\n+else x * factor" in box.cli("explain", "toylib.fix").stdout
    box.toylib()
    assert DIFF in box.cli("explain", "toylib.fix").stdout


def test_a_conflict_shows_each_hunk_and_can_be_resolved(team):
    more = "\n\n\n\n\n\n\n\ndef other():\n    return 1\n"
    team.toylib(ops=OPS + more, late="A = 1\n")
    diff = team.diff(ops=FIXED + more.replace("1", "2"), late="A = 2\n")
    team.toylib(ops=OPS.replace("x >= 0", "x > 0") + more.replace("1", "3"), late="A = 1\n")
    into = ("--name", "fix", "--into", team.catalogue)
    report = team.cli("add", diff, *into, exits=2).stderr
    assert report.count("Expected:") == report.count("Found at line") == 2
    assert all(f"|     return {text}" in report for text in ("1", "3", "x * factor if x > 0"))
    assert "autopatch edit --resolve my.diff" in report

    assert "markers are left" in team.refusal(
        "edit", "--resolve", diff, *into, EDITOR="true", VISUAL="", TMPDIR=team.cwd
    )
    team.cli("edit", "--resolve", diff, *into, **take_theirs(team))
    assert team.output(
        f"{SHOW}; from toylib import late; print(toylib.ops.other(), late.A)"
    ).split() == [PATCHED, "2", "2"]

    team.toylib(ops=OPS.replace("x >= 0", "0 < x") + more.replace("1", "3"), late="A = 1\n")
    team.run(SHOW, exits=1)
    team.cli("edit", "--resolve", "toylib.fix", "--into", team.catalogue, **take_theirs(team))
    assert team.output(SHOW) == PATCHED


def take_theirs(box):
    script = r"""
        import pathlib, re, sys
        for path in map(pathlib.Path, sys.argv[1:]):
            path.write_text(re.sub(r"(?ms)^<{7} .*?^={7}\n|^>{7} [^\n]*\n", "", path.read_text()))
    """
    return {"VISUAL": f"{sys.executable} {write(box.cwd / 'theirs.py', script)}"}


def test_exclude_leaves_a_file_out_and_a_data_file_needs_it(team):
    team.toylib()
    write(team.site / "toylib/table.txt", "a\n")
    command = ("add", team.diff(ops=FIXED, **{"table.txt": "b\n"}), "--into", team.catalogue)
    assert "--exclude" in team.refusal(*command)
    assert "matches no file" in team.refusal(*command, "--exclude", "tabel.txt")
    team.cli(*command, "--exclude", "table.txt")
    assert team.output(SHOW) == PATCHED


def test_a_diff_that_would_knock_out_another_patch_is_refused(team):
    team.toylib()
    team.add("wrong_sum", ops=FIXED)
    command = ("add", "my.diff", "--name", "another", "--into", team.catalogue)
    team.diff(ops=OPS.replace("else x", "else 0"))
    assert "conflicts with your patch toylib.wrong_sum" in team.cli(*command, exits=2).stderr
    team.patch("toylib.limit", "patch.edit('toylib.ops', 'LIMIT = 1', 'LIMIT = 5')")
    team.diff(ops=OPS.replace("LIMIT = 1", "LIMIT = 2"))
    assert "toylib.limit would fail" in team.refusal(*command)


CLASS = "class Box:\n    def fill(self, item):\n        return item\n"


@pytest.mark.parametrize(
    ("line", "lacking"),
    [
        ("from .gone import f", "toylib.gone"),
        ("from toylib.ops import later", "toylib.ops.later"),
        ("import toylib.ops as o; o.later()", "toylib.ops.later"),
        ("later()", "later"),
        ("self.later()", "the attribute later"),
        ("self.fill(1, later=2)", "the argument later"),
        ("from . import scale; scale(1, later=2)", "the argument later"),
        ("from . import ops, scale; scale(ops.LIMIT, factor=2)", None),
        ("self.later = 1; self.later", None),
        ("try: from .gone import f\n        except ImportError: pass", None),
    ],
)
def test_every_name_that_a_new_line_takes_must_exist(team, line, lacking):
    team.toylib(box=CLASS, __init__="print('ran')\nfrom .ops import scale\n")
    diff = team.diff(box=CLASS.replace("return", f"{line}\n        return"))
    done = team.cli("add", diff, "--into", team.catalogue, exits=2 if lacking else 0)
    assert (
        lacking or "Added"
    ) in done.stdout + done.stderr and "ran\n" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("line", "is_refused"),
    [
        ("Fraction(x)", True),
        ("y: Fraction = x", False),
        ("from fractions import Fraction; Fraction(x)", False),
    ],
)
def test_a_name_that_only_type_checkers_import_does_not_exist(team, line, is_refused):
    ops = "import typing\nif typing.TYPE_CHECKING:\n    from fractions import Fraction\n"
    ops += "def scale(x):\n    return x\n"
    team.toylib(ops=ops)
    diff = team.diff(ops=ops.replace("return", f"{line}\n    return"))
    done = team.cli("add", diff, "--into", team.catalogue, exits=2 * is_refused)
    assert ("uses Fraction" in done.stderr) == is_refused


def test_a_name_that_is_hidden_from_type_checkers_exists(team):
    ops = "import typing\nif not typing.TYPE_CHECKING:\n    from fractions import Fraction\n"
    ops += "def scale(x):\n    return x\n"
    team.toylib(ops=ops)
    team.add(ops=ops.replace("return x", "return 2 * Fraction(x)"))
    assert team.output("import toylib; print(toylib.scale(-1))") == "-2"


def test_a_name_that_another_module_imports_cannot_be_removed(team):
    team.toylib(**{"test/client": "from toylib.ops import LIMIT\n"})
    renamed = OPS.replace("LIMIT", "MOST")
    refusal = team.refusal("add", team.diff(ops=renamed), "--into", team.catalogue)
    assert "toylib/test/client.py uses toylib.ops.LIMIT" in refusal
    team.add(ops=renamed, **{"test/client": "from toylib.ops import MOST\n"})
    assert team.output("from toylib.test.client import MOST; print(MOST)") == "1"


@pytest.mark.parametrize("tool", [(), ("diff", "-ruN"), ("git", "diff", "--no-index", "--color")])
def test_new_files_odd_names_and_odd_characters(team, tool):
    team.toylib(gone="x = 1\n")
    (team.site / "broken-1.0.dist-info").mkdir()
    text = 'A = len("\ufeff\x1b[31m.")\n'
    files = {"größe": text, "two words": "B = 2\n", "gone": None}
    team.cli("add", team.diff(*tool, **files), "--into", team.catalogue)
    code = "import toylib.größe as g; print(g.A, __import__('toylib.two words', fromlist='B').B)"
    assert team.output(code) == "7 2"
    assert "No module named" in team.run("import toylib.gone", exits=1).stderr


def test_a_diff_that_only_names_a_new_module_is_refused(team):
    team.toylib()
    diff = team.diff("diff", "-ru", ops=FIXED, new="A = 1\n")
    assert "diff -ruN" in team.refusal("add", diff, "--into", team.catalogue)


@pytest.mark.parametrize("name", ["bug.py", "test_bug.py"])
def test_the_commit_its_link_the_kind_and_the_reproducer_are_kept(team, name):
    team.toylib()
    metadata = team.site / "toylib-1.0.dist-info/METADATA"
    metadata.write_text(metadata.read_text() + "Project-URL: Source, https://github.com/toy/lib\n")
    write(metadata.with_name("top_level.txt"), "toylib\n")
    test = "import toylib\ndef test(): assert toylib.scale(-1) == -2"
    script = write(team.cwd / name, test if name.startswith("test") else REPRODUCER)
    options = ("--kind", "security", "--reproducer", script, "--into", team.catalogue)
    team.cli("add", save(team, MAIL.format(1, DIFF)), *options)
    script.unlink()
    (row,) = team.json("list", "security")["patches"]
    assert row["upstream"] == f"https://github.com/toy/lib/commit/{MAIL.split()[1]}"
    assert team.json("verify")["patches"][0]["verdict"] == "fixed"


def test_edit_refuses_what_no_edit_can_reach(team):
    team.toylib()
    (team.site / "toylib/ops.abi3.so").touch()
    assert "compiled extension" in team.refusal("edit", "toylib.ops", "--into", team.catalogue)
    assert "standard library" in team.refusal("edit", "linecache", "--into", team.catalogue)
