"""No state, digest or `require` claims a fix that is not in force."""

import shutil

import pytest
from sandbox import EDIT, FIX, OPS, PATCHED, SHOW, UNPATCHED, write

REQUIRE = "import autopatch; autopatch.require('toylib.fix')"
PROBE = """
@patch.probe
def probe(module):
    return patch.finds(module, "scale", faulty="else x", fixed="else x * factor")
"""


@pytest.mark.parametrize(
    ("ending", "state"),
    [
        ("else x  # not x * factor", "applied"),
        ("else (\n  x)", "untested"),
        ("else x*factor", "unaffected"),
    ],
)
def test_a_probe_has_three_answers(box, ending, state):
    box.toylib(None, ops=OPS.replace("else x", ending))
    box.patch(body=PROBE + FIX)
    assert box.output("import toylib") == ""
    assert box.state() == state
    box.run(REQUIRE, exits=int(state == "untested"))
    if state == "untested":
        assert box.state(AUTOPATCH_ENABLE="toylib.fix") == "applied"
        assert box.json("verify")["patches"][0]["verdict"] == "unpatched"


@pytest.mark.parametrize(
    ("hook", "passes"),
    [
        ("after('toylib.gone')", False),
        ("around('toylib.gone')", False),
        ("after_file('gone/mm.py')", False),
        ("after('toylib.gone', optional=True)", True),
        ("after_file('toylib/gone.py', optional=True)", True),
        ("after('toylib.gone', 'toylib')", True),
        ("after('a_consumer_that_is_not_installed.module')", True),
    ],
)
def test_require_minds_a_module_that_does_not_exist(toy, hook, passes):
    toy.patch(body=f"{FIX}\npatch.{hook}(lambda *arguments: None)")
    done = toy.run(REQUIRE, exits=int(not passes))
    assert passes or "does not exist" in done.stderr


def test_the_digest_describes_what_was_loaded_and_a_file_runs_once(toy):
    write(toy.catalogue / "toylib/helper.py", "VALUE = 1")
    late = (
        "@patch.after('colorsys')\ndef late(module):\n  from ..helper import VALUE\n  print(VALUE)"
    )
    toy.patch(body=f"print('ran')\n{FIX}\n{late}")
    code = f"""
        import autopatch, pathlib, shutil
        autopatch.status(), autopatch.digest()
        import toylib
        first = autopatch.digest()
        folder = pathlib.Path({str(toy.catalogue / "toylib")!r})
        (folder / "helper.py").write_text("VALUE = 22")
        shutil.rmtree(folder / "fix")
        import colorsys
        print(autopatch.digest() == first, autopatch.status()[0]["state"])
    """
    assert toy.output(code).split() == ["ran", "1", "True", "applied"]


def hook(line):
    return f"@patch.after('toylib.ops')\ndef fix(module):\n    old = module.scale\n    {line}"


@pytest.mark.parametrize(
    ("value", "expected"),
    [("lambda x, factor=2: 10 * x", "-10"), ("lambda x: 10 * old(x)", "-20")],
)
def test_a_later_set_keeps_an_earlier_wrap_once(box, value, expected):
    box.toylib()
    box.patch(
        body=FIX.replace("abs(x), factor)", "abs(x), factor + 0 * print_once())")
        + "print_once = lambda: print('wrap') or 0"
    )
    box.patch("toylib.later", hook(f"patch.set(module, 'scale', {value})"))
    assert box.output(SHOW).split() == ["wrap", expected]
    assert {row["state"] for row in box.rows().values()} == {"applied"}


@pytest.mark.parametrize(
    ("first", "second", "state"),
    [("5", "6", "failed"), ("5", "5", "applied"), ("['a']", "[*module.LIMIT, 'b']", "applied")],
)
def test_a_set_that_is_hidden_has_failed(box, first, second, state):
    box.toylib()
    box.patch(body=hook(f"patch.set(module, 'LIMIT', {first})"))
    box.patch("toylib.later", hook(f"patch.set(module, 'LIMIT', {second})"))
    rows = box.rows()
    assert (rows["toylib.fix"]["state"], rows["toylib.later"]["state"]) == (state, "applied")


def test_two_wraps_from_one_def_stack_and_a_reload_adds_none(box):
    box.toylib(late="")
    body = """
        @patch.after("toylib.late")
        def fix(module):
            from toylib import ops
            for step in (10, 100):
                patch.wrap(ops, "scale")(lambda original, x, step=step: original(x) + step)
    """
    box.patch(body=body)
    code = (
        "import importlib, toylib.late; importlib.reload(toylib.late); print(toylib.ops.scale(0))"
    )
    assert box.output(code) == "110"


FACTS = "from autopatch import Library\nlibrary = Library({})"


@pytest.mark.parametrize(
    ("facts", "other", "version", "state"),
    [
        ("parts=['toylib-libs-*']", "toylib_libs_base", "2.0", "unaffected"),
        ("parts=['toylib-libs-*']", "toylib_libs_base", "1.0", "untested"),
        ("forks=['toy-fork']", "toy_fork", "2.0", "untested"),
    ],
)
def test_other_distributions_that_own_the_files(box, facts, other, version, state):
    box.toylib("2.0")
    box.patch()
    box.library(other, version, {})
    write(box.site / "autopatch/patches/toylib/library.py", FACTS.format(facts))
    assert box.state() == state


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({"other.egg-info/PKG-INFO": "Name: other\nVersion: 3.7"}, "applied"),
        ({"other-3.6-py3.11.egg-info/PKG-INFO": "Name: other\nVersion: 3.6"}, "unaffected"),
        ({"other/__init__.py": "", "other_rocm-3.7.dist-info/METADATA": ""}, "untested"),
    ],
)
def test_requires_beside_an_egg_or_a_fork(box, files, state):
    box.toylib()
    box.library("other", None, files)
    box.patch(requires={"other": ">=3.7"})
    assert box.state() == state


def test_a_built_in_patch_covers_the_measured_prereleases(box):
    built_in = box.site / "autopatch/patches"
    write(built_in / "toylib/library.py", FACTS.format("prereleases=['1.0.dev0', '1.5rc1']"))
    box.patch(into=built_in, affects=">=1,<2,!=1.5rc1")
    for version, state in [("1.0.dev0", "applied"), ("1.5rc1", "untested"), ("1.2a0", "untested")]:
        box.toylib(version)
        assert box.state() == state


@pytest.mark.parametrize("body", [EDIT, hook("patch.set(module, 'scale', lambda x: -2)")])
def test_pytest_off_with_a_plugin_that_imports_the_library(box, body):
    box.toylib()
    box.patch(body=body)
    write(box.cwd / "test_toy.py", "import toylib\ndef test(): assert toylib.scale(-1) == -1")
    write(box.cwd / "early.py", "import toylib")
    command = ("-m", "pytest", "-p", "early", "-p", "autopatch")
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    assert "1 passed" in box.call(*command, "--autopatch-off", **alone).stdout
    write(box.cwd / "pytest.ini", "[pytest]\naddopts = --autopatch-off")
    assert "toylib.fix cannot be taken back" in box.call(*command, exits=4, **alone).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        'kind="crash", affects="<1"',
        '\n    kind="crash",\n    affects=["<0.5", "==0.7"],\n    requires={"a": ">=1"},\n',
        "kind='crash', affects=('<1'),  # a comment (in brackets)\n",
        'kind="crash", affects="<" "1"',
        'kind="crash", affects=">=1", opt_in=True',
        'kind="crash", affects=">=1", tested="0.9"',
    ],
)
def test_a_file_that_is_not_selected_is_not_run(toy, arguments):
    text = f"from autopatch import Patch\npatch = Patch({arguments})\nprint('ran')"
    write(toy.catalogue / "toylib/idle/patch.py", text)
    assert toy.output(f"{SHOW}; import autopatch; autopatch.status()") == PATCHED


@pytest.mark.parametrize(
    "head",
    [
        'patch = Patch(kind="crash", affects=">=" + str(1))',
        '"""\npatch = Patch(kind="crash", affects="<1")\n"""\n'
        'patch = globals()["Patch"](kind="crash", affects=">=1")',
    ],
)
def test_a_file_whose_fields_are_computed_is_run(box, head):
    box.toylib()
    write(box.catalogue / "toylib/fix/patch.py", f"from autopatch import Patch\n{head}\n{FIX}")
    assert box.output(SHOW) == PATCHED


@pytest.mark.parametrize(
    "body",
    [
        "patch.edit(\n    'toylib.ops', 'else x', 'else x * factor'\n)",
        "(patch\n  .edit('toylib.ops', 'else x', 'else x * factor'))",
        "from ..helper import mend\nmend(\n    patch,\n)",
        "from ..helper import mend\nif True:\n    mend(patch=patch)",
    ],
)
def test_how_a_file_is_wrapped_does_not_hide_its_anchor(box, body):
    box.toylib("1.5.dev0")
    write(box.catalogue / "toylib/helper.py", f"def mend(patch): {EDIT}")
    box.patch(body=body)
    assert box.state() == "applied"


def test_the_template_is_not_applied(box):
    box.toylib()
    box.cli("new", "toylib", "fix", "--into", box.catalogue)
    assert "still the template" in box.run(REQUIRE, exits=1).stderr


def test_a_lock_covers_just_the_helpers_that_a_patch_uses(box):
    box.toylib()
    folder = box.catalogue / "toylib"
    files = {
        "helper.py": "from .deep.inner import X\nTABLE = 'table.json'",
        "deep/inner.py": "X = 1",
        "table.json": "{}",
        "module.py": "",
        "notes.txt": "",
    }
    for name, text in files.items():
        write(folder / name, text)
    box.patch(body="from .. import (\n  helper,\n)" + FIX)
    box.cli("lock")
    for name, text in files.items():
        write(folder / name, f"{text}\n# changed")
        done = box.run(SHOW, "-W", "ignore", AUTOPATCH_LOCK="autopatch.lock", AUTOPATCH_STRICT=0)
        is_used = name not in ("module.py", "notes.txt")
        assert done.stdout.strip() == (UNPATCHED if is_used else PATCHED)
        assert ("toylib.fix has changed" in done.stderr) == is_used
        write(folder / name, text)


def test_a_format_1_lock_still_covers_every_helper(box, request):
    stored = shutil.copytree(request.path.parent.parent / "commands/stored/lock_1", box.cwd / "p")
    box.toylib()
    write(stored / "toylib/unused.py", "")
    done = box.run(
        "import toylib", exits=1, AUTOPATCH_PATH=stored, AUTOPATCH_LOCK=stored / "autopatch.lock"
    )
    assert "toylib.limit has changed" in done.stderr
