"""`patch.diff`: where hunks go, and what becomes of a diff as its library moves on."""

import argparse
import difflib
import inspect
import random
import subprocess
import textwrap

import pytest
from sandbox import DIFF, OPS, PATCHED, SHOW, UNPATCHED, write

from autopatch._patch.diffs import Diff
from autopatch._patch.draft import Draft
from autopatch._patch.edits import PRESENT, Conflict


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
    assert box.run(SHOW, AUTOPATCH_LOCK="autopatch.lock").stdout.strip() == UNPATCHED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIFF.replace("ops.py", "kernel.cu"), "not Python source"),
        (DIFF.replace("toylib/", "toylib/../"), "leaves the package"),
        (DIFF[:-30].rpartition("\n")[0], "cut short"),
        ("", "changes no module of toylib"),
    ],
)
def test_a_diff_that_cannot_be_used(box, text, cause):
    box.toylib()
    with_diff(box, text)
    (warning,) = box.run(SHOW).stderr.splitlines()
    assert cause in warning


def unified(old, new):
    return "".join(difflib.unified_diff(old, new, "a/lib/m.py", "b/lib/m.py"))


def apply(folder, lines, text):
    write(folder / "lib/m.py", "").write_text("".join(lines))
    diff, draft = Diff("fix.diff"), Draft({}, "lib", [str(folder / "lib")])
    diff.read(text.encode(), "lib")
    if diff.apply(draft, probing=False) == PRESENT:
        return PRESENT
    return draft.changed["lib.m"].text


BLOCK = [
    "    a = 1\n",
    "    b = 2\n",
    "    c = 3\n",
    "    d = 4\n",
    "    e\n",
    "    f\n",
    "    g\n",
]


def test_a_doubtful_place_is_a_conflict(tmp_path):
    old = ["def one():\n", *BLOCK, "def two():\n", *BLOCK]
    text = unified(old, [*old[:12], "    d = 5\n", *old[13:]])
    assert apply(tmp_path, old, text).endswith("d = 5\n    e\n    f\n    g\n")
    moved = ["\n", *old, "\n"]
    with pytest.raises(Conflict, match="no certain place"):
        apply(tmp_path, moved, text)
    headed = text.replace(" @@\n", " @@ def two():\n")
    assert apply(tmp_path, moved, headed).index("d = 5") > "".join(moved).index("def two")
    with pytest.raises(Conflict):  # Its own place is gone, and its twin's is left.
        apply(tmp_path, [*moved[:13], "    d = 6\n", *moved[14:]], headed)


def test_outer_context_may_drift_and_inner_context_may_not(tmp_path):
    old = ["def one():\n", *BLOCK, "\n"]
    text = unified(old, [*old[:4], "    d = 5\n", *old[5:]])
    assert "d = 5" in apply(tmp_path, [line.replace("a = 1", "a = 0") for line in old], text)
    with pytest.raises(Conflict):
        apply(tmp_path, [line.replace("c = 3", "c = 0") for line in old], text)


def mutate(lines, rng, count, label):
    """Lines are pairs of a tag and a text, so that each can be followed through the edits."""
    lines = list(lines)
    for index in range(count):
        at = rng.choice([0, len(lines), *rng.sample(range(len(lines)), 8)])
        new = [(None, f"    {label}_{index}_{n} = 0\n") for n in range(rng.randrange(4))]
        lines[at : at + rng.randrange(not new, 4)] = new
    return lines


@pytest.mark.slow
@pytest.mark.parametrize("module", [argparse, textwrap, difflib], ids=lambda each: each.__name__)
def test_against_git_apply_on_random_edits_of_real_files(tmp_path, module):
    original = list(enumerate(inspect.getsource(module).splitlines(keepends=True)))
    agreed = 0
    for seed in range(60):
        rng = random.Random(seed)
        fixed = mutate(original, rng, rng.randint(1, 5), "fix")
        drifted = mutate(original, rng, rng.choice([0, 3, 20]), "drift")
        old, new, later = ([text for _, text in each] for each in (original, fixed, drifted))
        text = unified(old, new)
        if not text:
            continue
        assert apply(tmp_path, new, text) == PRESENT, seed
        try:
            ours = apply(tmp_path, later, text)
        except Conflict:
            assert later != old, seed
            continue
        git = subprocess.run(
            ["git", "apply"], cwd=tmp_path, input=text, text=True, capture_output=True
        )
        if git.returncode == 0:
            assert ours == (tmp_path / "lib/m.py").read_text(), seed
            agreed += 1
    assert agreed > 35
