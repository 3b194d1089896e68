"""A fix that a team relies on is in force whole, or the import stops."""

import shutil

import pytest
from sandbox import BROKEN, EDIT, FIXED, OPS, PATCHED, SCALE, SHOW, UNPATCHED, USER, write

UPGRADED = OPS.replace("x >= 0", "x > 0")


def error_of(box, code=SHOW, **variables):
    done = box.run(code, exits=1, **variables)
    assert done.stdout == ""
    last = done.stderr.splitlines()[-1]
    assert last.startswith("autopatch.AutopatchError: ")
    return last


@pytest.fixture
def conflicting(team):
    team.toylib()
    team.add(ops=FIXED)
    team.toylib("2.0", ops=UPGRADED)
    return team


def test_the_error_names_the_patch_the_cause_and_the_way_out(conflicting):
    error = error_of(conflicting)
    assert "toylib.fix failed: it conflicts with toylib 2.0: in toylib/ops.py" in error
    assert "`autopatch edit --resolve toylib.fix`" in error and "DISABLE=toylib.fix" in error
    assert conflicting.output(SHOW, AUTOPATCH_DISABLE="toylib.fix") == UNPATCHED


def test_it_stops_the_librarys_import_and_not_a_later_one(conflicting):
    conflicting.toylib("2.0", __init__="", ops=UPGRADED)
    assert "toylib.fix" in error_of(conflicting, "import toylib")


def test_strict_can_be_turned_off(conflicting):
    runs = [conflicting.run(SHOW, AUTOPATCH_STRICT=0)]
    write(conflicting.catalogue / "autopatch.toml", "strict = false")
    for done in (*runs, conflicting.run(SHOW)):
        (warning,) = done.stderr.splitlines()
        assert done.stdout.strip() == UNPATCHED and "AutopatchWarning" in warning
    assert error_of(conflicting, AUTOPATCH_STRICT=1)


def test_a_built_in_patch_costs_a_warning_unless_it_is_locked(team):
    team.toylib()
    team.patch(body=BROKEN, into=team.site / "autopatch/patches")
    (warning,) = team.run(SHOW).stderr.splitlines()
    assert "AutopatchWarning" in warning
    team.cli("lock")
    assert "KeyError" in error_of(team, AUTOPATCH_LOCK="autopatch.lock")


def test_lock_fails_while_a_patch_does(team):
    team.toylib()
    team.add(ops=FIXED)
    team.cli("lock")
    before = (team.cwd / "autopatch.lock").read_text()
    team.toylib(ops=UPGRADED)
    for flags in ([], ["--check"]):
        assert "toylib.fix failed" in team.cli("lock", *flags, exits=1).stdout
    assert (team.cwd / "autopatch.lock").read_text() == before


def test_a_lock_notices_that_a_librarys_whole_folder_is_gone(team):
    team.toylib()
    team.add(ops=FIXED)
    write(team.catalogue / "autopatch.toml", 'lock = "autopatch.lock"')
    team.cli("lock")
    shutil.rmtree(team.catalogue / "toylib")
    assert "toylib.fix is locked, but is gone" in error_of(team)


def test_the_commands_run_although_a_patch_of_their_dependency_fails(team):
    team.patch("packaging.bad", "1 / 0", affects="")
    assert "packaging.bad" in error_of(team, "import packaging")
    assert "packaging.bad" in team.cli("status", "--import", exits=1).stdout
    team.cli("check", "other==1.0")


HALVES = {
    "a hook fails after an edit": (EDIT + BROKEN, "edits of toylib.ops cannot be undone"),
    "an undo raises": (
        BROKEN.replace("raise", "patch.on_undo(lambda: 1 / 0); raise"),
        "undoing it raised",
    ),
    "a function was copied": (
        "patch.after('toylib.ops')(lambda module: patch.set(module, 'scale', lambda x: -2))\n"
        "patch.after('toylib')(lambda module: 1 / 0)",
        "toylib has imported its scale",
    ),
}


@pytest.mark.parametrize("half", HALVES)
def test_half_a_patch_never_runs_on(box, half):
    body, words = HALVES[half]
    box.toylib()
    box.patch(body=body, into=box.site / "autopatch/patches")
    assert words in error_of(box, AUTOPATCH_STRICT=0)


def test_a_module_that_changes_under_a_running_job(team):
    team.toylib(a=SCALE, b=USER)
    team.add(a=SCALE.replace("1", "100"), b=USER.replace("scale()\n", "scale() // 100\n"))
    code = "import toylib.a; open(toylib.__path__[0] + '/b.py', 'a').write('#'); import toylib.b"
    assert "has changed since" in error_of(team, code, AUTOPATCH_STRICT=0)


def test_no_module_runs_twice(team):
    team.toylib(late="print('ran')\n")
    team.add(late="print('ran')\nfrom os import later_name\n")
    done = team.run("import toylib.late", exits=1, AUTOPATCH_STRICT=0)
    assert done.stdout == "ran\n" and done.stderr.splitlines()[-1].startswith("ImportError")


def test_a_damaged_install_stops_the_import(team):
    team.toylib()
    team.add(ops=FIXED)
    assert team.output(SHOW) == PATCHED
    (team.site / "autopatch/_runtime/engine.py").unlink()
    assert "Reinstall it" in team.run(SHOW, exits=1).stderr


def test_a_one_line_diff_loads_few_modules(team):
    team.toylib()
    team.add(ops=FIXED)
    code = (
        "import sys, toylib; print(*(n for n, m in sys.modules.items() if hasattr(m, '__file__')))"
    )
    team.output(code)
    ours = [name for name in team.output(code).split() if name.startswith("autopatch")]
    assert 10 < len(ours) <= 25
    assert not [name for name in ours if name.startswith(("autopatch._impact", "autopatch._edit"))]
