"""`add`, `edit`, and what `explain` shows of their patches."""

import subprocess
import sys
import textwrap

import pytest
from sandbox import DIFF, EDIT, OPS, PATCHED, SHOW, write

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
    assert "exists already" in box.refusal("init", "more")


NATIVE = TESTS.replace("tests/test_ops.py", "{}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIFF.replace("x >= 0 else x\n", "x > 0 else x\n"), "in toylib/ops.py"),
        (DIFF + NATIVE.replace("{}", "toylib/kernel.cu"), "toylib/kernel.cu"),
        (DIFF + NATIVE.replace("{}", "csrc/ops.cpp"), "csrc/ops.cpp"),
        (DIFF + NATIVE.replace("{}", "toylib/../../evil.py"), "leaves the package"),
        (DIFF.replace("else x * factor", "else x *"), "does not compile"),
        (DIFF + "+    one more\n", "other lines than its header counts"),
        (DIFF.rpartition("+")[0], "other lines than its header counts"),
        (DIFF.replace("toylib", "missing"), "no library that is installed"),
        (DIFF.replace("\n+ ", "\n# ").replace("\n- ", "\n+ ").replace("\n# ", "\n- "), "already"),
        ("<html>", "web page"),
        pytest.param(DIFF + "#" * (9 << 20), "larger than 8 MiB", id="huge"),
    ],
)
def test_a_refusal_writes_nothing(box, text, cause):
    box.toylib()
    assert cause in box.refusal("add", save(box, text), "--into", "patches")
    assert not (box.cwd / "patches").exists()


def test_a_later_diff_builds_on_an_earlier_one_and_a_rename_is_a_new_module(box):
    box.toylib()
    rename = "diff --git a/toylib/ops.py b/toylib/v2.py\n"
    rename += "rename from toylib/ops.py\nrename to toylib/v2.py\n"
    for name, text in [("a", HALF), ("b", REST), ("c", rename)]:
        box.cli("add", save(box, text), "--name", name, "--into", box.catalogue)
    assert (
        box.output(f"{SHOW}; import toylib.v2; print(toylib.v2.scale(-1))").split() == [PATCHED] * 2
    )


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
