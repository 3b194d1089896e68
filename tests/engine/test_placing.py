"""Where the hunks of a diff go. `patch` and `git merge-file` are the oracles."""

import argparse
import ast
import difflib
import fractions
import inspect
import random
import subprocess
import textwrap

import pytest

from autopatch._base.report import Conflict
from autopatch._edit.diff import parse_diff, render
from autopatch._edit.placing import apply_diff, place
from autopatch._edit.source import Draft, Source, definitions_in, text_of

CONTAINED = "contained"


def draft_of(text):
    return Draft("lib", [], {"lib/m.py": Source("m.py", text, "utf-8", text)})


def stored(old, new):
    """The diff as `add` stores it."""
    draft = draft_of(old)
    draft.write("lib/m.py", new)
    return render(draft)


def by_git(folder, old, new, *options, python=False, index=True):
    for side, text in (("a", old), ("b", new)):
        (folder / side / "lib").mkdir(parents=True, exist_ok=True)
        (folder / side / "lib/m.py").write_text(text)
    (folder / "attributes").write_text("*.py diff=python\n" * python)
    command = ["git", "-c", f"core.attributesFile={folder}/attributes", "diff", "--no-index"]
    command += ["--no-color", "--no-ext-diff", "--no-prefix", *options, "a/lib/m.py", "b/lib/m.py"]
    lines = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split("\n")
    return "\n".join(line for line in lines if index or not line.startswith("index "))


def applied(diff, text):
    draft = draft_of(text)
    return draft.file("lib/m.py").text if apply_diff(parse_diff(diff), draft) else CONTAINED


def placed(diff, text):
    """Without the checks of the result, which random lines would not pass."""
    source = Source("m.py", text, "utf-8", text)
    placement = place(source, *parse_diff(diff))
    return None if placement.failures else source.spliced(placement.splices).text


BACKWARD = "def backward(g):\n    return (\n        g,\n{}    )\n"


@pytest.mark.parametrize("counts", [(4, 5), (5, 4), (8, 10)])
def test_a_run_of_equal_lines(tmp_path, counts):
    old, new = (BACKWARD.format("        None,\n" * count) for count in counts)
    for diff in (by_git(tmp_path, old, new), by_git(tmp_path, old, new, "-U0"), stored(old, new)):
        assert applied(diff, old) == new
        assert applied(diff, new) == CONTAINED
    for shift in ("\n", "\n\n", "import os\n\n\n"):
        assert applied(stored(old, new), shift + old) == shift + new
        assert applied(stored(old, new), shift + new) == CONTAINED


METHOD = """\
    def {}(self, x):
        x = abs(x)
        if x is None:
            return 0
        y = x {} 2
        y += 0
        y *= 1
        return y

"""


def twins(a, b):
    return "class A:\n" + METHOD.format("a", a) + METHOD.format("b", b)


@pytest.mark.parametrize("maker", ["stored", "git", "python"])
def test_a_hunk_never_lands_in_a_twin(tmp_path, maker):
    old, new = twins("//", "//"), twins("/", "//")
    diff = by_git(tmp_path, old, new, python=maker == "python")
    diff = stored(old, new) if maker == "stored" else diff
    assert applied(diff, old) == new
    for upgraded in (twins("%", "//"), twins("%", "/"), "\n" * 9 + twins("%", "//")):
        with pytest.raises(Conflict):
            applied(diff, upgraded)
    if maker != "git":  # These name the method.
        commented = old.replace("// 2", "// 2  # halve", 1)
        assert applied(diff, commented) == new
        swapped = "class A:\n" + METHOD.format("b", "//") + METHOD.format("a", "{}")
        assert applied(diff, swapped.format("//")) == swapped.format("/")


def test_a_diff_that_mends_both_twins(tmp_path):
    diff = by_git(tmp_path, twins("//", "//"), twins("/", "/"))
    assert applied(diff, "\n" + twins("//", "//")) == "\n" + twins("/", "/")


BASE = """\
import os
import re
from lib.util import (
    first,
    second,
)

LIMIT = 1


class Box:
    size = 2

    def fill(self, item):
        name = str(item)
        if name == "":
            raise ValueError("empty")
        return first(
            name,
            re.escape(os.sep),
        )


def helper():
    return second(LIMIT)
"""
OLDER = '''\
"""Older."""
import re, os, sys
from lib.util import first, second
TABLE = {}
LIMIT = 1

def helper():
    return second(LIMIT) or re

class Box:
    def fill(self, item):
        # The name.
        name = str(item)
        if name == '':
            raise ValueError('empty')
        return first(name, re.escape(os.sep))

    def other(self):
        return sys
'''


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ('== ""', 'in ("", ".")', '        if name in ("", "."):\n            raise'),
        ("re.escape(os.sep),", "os.sep,", "            name,\n            os.sep,\n        )\n\n"),
        ("import re\n", "import re\nimport math\n", "\nimport math\n"),
        ("    second,\n", "    second,\n    third,\n", "\nfrom lib.util import third\n"),
        ("LIMIT = 1\n", "LIMIT = 1\nMOST = LIMIT + 1\n", "LIMIT = 1\n\nMOST = LIMIT + 1\n"),
        ("    size = 2\n", "    size = 2\n\n    def new(self):\n        pass\n", "\n    def new("),
        ("def helper", "def new():\n    return LIMIT\n\n\ndef helper", "\ndef new():\n"),
    ],
)
def test_statements_imports_and_members_find_their_place(tmp_path, old, new, wanted):
    fixed = BASE.replace(old, new)
    for diff in (stored(BASE, fixed), by_git(tmp_path, BASE, fixed)):
        result = applied(diff, OLDER)
        assert wanted in result
        assert {name for name, _ in definitions_in(ast.parse(result))} == {
            *(name for name, _ in definitions_in(ast.parse(fixed))),
            "Box.other",
        }
        assert applied(diff, result) == CONTAINED


def test_an_import_that_this_release_still_uses_stays():
    diff = stored(BASE, BASE.replace("import re\n", "").replace("re.escape(os.sep)", "os.sep"))
    assert "import re, os, sys\n" in applied(diff, OLDER)
    assert "import os\nimport sys\n" in applied(diff, OLDER.replace(" or re", ""))
    with pytest.raises(Conflict, match="would use re"):
        applied(diff, BASE + "X = re.I\n")


@pytest.mark.parametrize(
    ("body", "fixed_body"),
    [
        ("    return path\n", "    return path\n"),
        ("    return os.sep\n", "    import os\n    return os.sep\n"),
    ],
    ids=["named by another import", "moved into a function"],
)
def test_an_import_that_the_diff_removes_does_not_stay(body, fixed_body):
    text = "from os import path\nimport {}\n{}\n\ndef where():\n{}".format
    diff = stored(text("re", "import os\n", body), text("re", "", fixed_body))
    assert applied(diff, text("sys", "import os\n", body)) == text("sys", "", fixed_body)


@pytest.mark.parametrize(
    ("old", "new", "drifted"),
    [
        ("str(item)", "repr(item)", OLDER.replace("str(item)", "ascii(item)")),
        ("str(item)", "repr(item)", OLDER.replace("def fill", "def load")),
        (
            "str(item)\n",
            "str(item)\n        log()\n",
            BASE.replace("(item)\n", "(item)\n        a\n"),
        ),
        ("def helper", "def other():\n    pass\n\n\ndef helper", OLDER + "def other(): return 1\n"),
        ("size = 2\n", "size = 2\n    field: int\n", OLDER),
        ("str(item)", "str(item) * LIMIT", OLDER.replace("LIMIT", "MOST")),
    ],
)
def test_a_doubt_is_a_conflict(old, new, drifted):
    with pytest.raises(Conflict):
        applied(stored(BASE, BASE.replace(old, new)), drifted)


def test_inside_a_string_a_comment_is_text():
    template = 'CODE = """\nint a;\n#include <a>\nint b;\n"""\n'
    diff = stored(template, template.replace("<a>", "<b>"))
    assert applied(diff, "\n" + template) == "\n" + template.replace("<a>", "<b>")
    with pytest.raises(Conflict):
        applied(diff, template.replace("<a>", "<c>"))


def test_a_missing_comma_does_not_join_two_strings():
    names = 'NAMES = [\n    "a",\n    "b"{}\n]\n'
    diff = stored(names.format(","), names.format(',\n    "c",'))
    assert ast.literal_eval(applied(diff, names.format(""))[8:]) == ["a", "b", "c"]


MODULES = pytest.mark.parametrize(
    "module", [argparse, fractions, difflib], ids=lambda m: m.__name__
)


def scrambled(lines, rng):
    """Deleted, new and repeated lines, whether or not the result is Python."""
    lines = list(lines)
    for index in range(rng.randint(1, 5)):
        at = rng.choice([0, len(lines), *rng.sample(range(len(lines)), 8)])
        fresh = [f"    fix_{index}_{n} = 0" for n in range(rng.randrange(4))]
        repeated = lines[max(at - rng.randint(1, 3), 0) : at] * rng.randint(1, 4)
        lines[at : at + rng.randrange(4)] = rng.choice([fresh, repeated])
    return lines


@MODULES
def test_on_its_own_file_a_diff_does_what_patch_does(tmp_path, module):
    for seed in range(60):
        rng = random.Random(seed)
        lines = scrambled(inspect.getsource(module).splitlines(), rng)
        old, new = text_of(lines), text_of(scrambled(lines, rng))
        context = f"-U{rng.choice([0, 0, 1, 2, 3, 10])}"
        diff = by_git(tmp_path, old, new, context, python=seed % 2, index=seed % 3 == 0)
        if diff:
            subprocess.run(["patch", "-s", "a/lib/m.py"], cwd=tmp_path, input=diff, text=True)
            assert placed(diff, old) == (tmp_path / "a/lib/m.py").read_text() == new, seed


def mutated(text, rng, count, label, near=None):
    """Statements that are changed, repeated, new or deleted. The result is Python."""
    lines = text.splitlines()
    simple = [
        node
        for _, function in definitions_in(ast.parse(text))
        for node in ast.walk(function)
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.Return, ast.Raise))
        and not lines[node.lineno - 1][: node.col_offset].strip()
    ]
    pool = [node for node in simple if near and abs(node.lineno - near) < 6] or simple
    chosen = {node.lineno: node for node in rng.sample(pool, min(count, len(pool)))}
    for number, node in sorted(chosen.items(), reverse=True):
        own, new = lines[number - 1 : node.end_lineno], " " * node.col_offset + f"{label}({number})"
        forms = [[new], [new, *own], [*own, new], own * 2, [new[: node.col_offset] + "pass"]]
        lines[number - 1 : node.end_lineno] = rng.choice(forms)
    return text_of(lines), min(chosen, default=None)


def functions(text):
    """The statements of each function, without those of the definitions in it."""
    found = {}
    for name, node in reversed(list(definitions_in(ast.parse(text)))):
        found[name] = found.get(name, "") + ast.dump(node)
        node.body = []
    return found


@pytest.mark.slow
@MODULES
def test_on_a_drifted_file_a_diff_merges_or_conflicts(tmp_path, module):
    old, agreed, rounds = inspect.getsource(module), 0, 40
    before = functions(old)
    for seed in range(rounds):
        rng = random.Random(seed)
        new, line = mutated(old, rng, rng.randint(1, 3), "print")
        later, _ = mutated(old, rng, *rng.choice([(20, "len"), (1, "len", line)]))
        later = "\n" * rng.randrange(12) + later
        diff = stored(old, new) if seed % 2 else by_git(tmp_path, old, new, python=seed % 4)
        assert placed(diff, new) == new, seed
        if (ours := placed(diff, later)) is None:
            continue
        fixed, drifted, result = map(functions, (new, later, ours))
        touched = {name for name in result if result[name] != drifted[name]}
        assert touched <= {name for name in fixed if fixed[name] != before[name]}, seed
        for name, text in (("later", later), ("old", old), ("new", new)):
            (tmp_path / name).write_text(text)
        merge = subprocess.run(["git", "merge-file", "later", "old", "new"], cwd=tmp_path)
        if not merge.returncode:
            assert result == functions((tmp_path / "later").read_text()), seed
            agreed += 1
    assert agreed > rounds // 2


def test_a_stored_diff_is_one_that_patch_takes(tmp_path):
    old = inspect.getsource(textwrap)
    for seed in range(20):
        new, _ = mutated(old, random.Random(seed), 8, "print")
        (tmp_path / "m.py").write_text(old)
        subprocess.run(
            ["patch", "-s", "-F0", "m.py"], cwd=tmp_path, input=stored(old, new), text=True
        )
        assert (tmp_path / "m.py").read_text() == new == applied(stored(old, new), old)
