"""`upgrade` and `remove`: a team's patches when their library changes."""

import sys

import pytest
from sandbox import FIX, FIXED, OPS, PATCHED, SHOW, write

NAMES = ("same", "drifted", "taken", "gone", "stuck", "stacked", "moved")


def function(name, value=0, doc="Old"):
    return f'\n\ndef {name}():\n    """{doc}."""\n    x = "{name}"\n    return x, {value}\n'


def module(**changed):
    return "".join(changed.get(name, function(name)) for name in NAMES)


def states(box, *arguments, exits):
    rows = box.json("upgrade", *arguments, "--into", box.catalogue, exits=exits, **box.index)
    return {row["id"].partition(".")[2]: row["state"] for row in rows["patches"]}


def files(box):
    return {path: path.read_bytes() for path in box.catalogue.rglob("*") if path.is_file()}


LATER = {
    "m": module(
        drifted=function("drifted", doc="New"),
        taken=function("taken", 1),
        gone=function("gone", "2 - 1"),
        stuck=function("stuck", "1 - 1"),
        stacked=function("stacked", "1 + 0"),
        moved="",
    ),
    "other": function("moved"),
}
BY_TEXT = dict.fromkeys(["taken", "stacked", "on_top"], "contained") | {
    "same": "applies",
    "drifted": "refresh",
    "moved": "refresh",
    "gone": "conflict",
    "stuck": "conflict",
}


@pytest.fixture
def carried(team):
    team.toylib(m=module())
    for name in NAMES:
        team.add(name, m=module(**{name: function(name, 1)}))
        home = "other" if name == "moved" else "m"
        script = f"from toylib.{home} import {name}\nassert {name}()[1] == 1\n"
        write(team.catalogue / "toylib" / name / "reproduce.py", script)
    editor = f"{sys.executable} {write(team.folder / 'e.py', EDITOR)}"
    edit = ("edit", "toylib.m", "--name", "on_top", "--into", team.catalogue)
    team.cli(
        *edit, EDITOR=editor, OLD='"stacked"\n    return x, 1', NEW='"stacked"\n    return x, 1 + 0'
    )
    return team


EDITOR = """
import os, pathlib, re, sys
for path in map(pathlib.Path, sys.argv[1:]):
    path.write_text(re.sub(os.environ["OLD"], os.environ["NEW"], path.read_text(), flags=re.S))
"""


def test_from_a_preview_to_a_folder_that_fits(carried):
    box, before = carried, files(carried)
    box.release("2.0", **LATER)
    assert states(box, "toylib==2.0", exits=1) == BY_TEXT
    assert box.output("import toylib.m; print(toylib.m.gone()[1])") == "1"
    box.toylib("2.0", **LATER)
    assert states(box, exits=1) == BY_TEXT | {"gone": "obsolete"}
    assert files(box) == before

    assert (
        "edit --resolve toylib.stuck"
        in box.cli("upgrade", "--write", "--into", box.catalogue, exits=1).stdout
    )
    editor = f"{sys.executable} {box.folder / 'e.py'}"
    resolve = ("edit", "--resolve", "toylib.stuck", "--into", box.catalogue)
    box.cli(*resolve, EDITOR=editor, OLD="<<<<<<<.*>>>>>>>[^\n]*", NEW="    return x, 1")
    states(box, "--write", exits=0)
    assert states(box, exits=0) == dict.fromkeys(["same", "drifted", "stuck", "moved"], "applies")
    assert {row["verdict"] for row in box.json("verify")["patches"]} == {"fixed"}


def test_a_failure_to_write_changes_nothing(carried):
    carried.toylib("2.0", **LATER)
    before = files(carried)
    code = """
    import pathlib, sys
    from autopatch._cli import main
    rename = pathlib.Path.rename
    def refuse(path, target):
        if path.name == "stacked":
            raise PermissionError(13, "Permission denied", str(path))
        return rename(path, target)
    pathlib.Path.rename = refuse
    sys.exit(main(["upgrade", "--write", "--into", sys.argv[1]]))
    """
    done = carried.call(write(carried.folder / "run.py", code), carried.catalogue, exits=2)
    assert "nothing was changed" in done.stderr and files(carried) == before


def test_a_patch_whose_bug_is_back_is_lost_and_is_kept(team):
    team.toylib()
    team.patch("toylib.hook", FIX)
    team.toylib("2.0")
    assert states(team, "--write", exits=1) == {"hook": "lost"}
    team.toylib("2.0", ops=FIXED)
    assert states(team, "--write", exits=0) == {"hook": "obsolete"}
    assert not (team.catalogue / "toylib").exists()


def test_built_in_patches_that_start_and_stop(team):
    team.toylib()
    for name, affects in ("old", "<2"), ("new", ">=2"), ("both", ">=1"):
        team.patch(f"toylib.{name}", affects=affects, into=team.site / "autopatch/patches")
    team.release("2.0")
    team.cli("lock", "the.lock")

    def changes(*arguments, **variables):
        rows = team.json("upgrade", *arguments, "--into", team.catalogue, **variables)["built_in"]
        return {row["id"]: row["change"] for row in rows}

    expected = {"toylib.old": "stops", "toylib.new": "starts"}
    assert changes("toylib==2.0", **team.index) == expected
    team.toylib("2.0")
    assert changes(AUTOPATCH_LOCK="the.lock") == expected
    assert "is not LIBRARY==VERSION" in team.refusal("upgrade", "toylib>=2")


def test_remove_keeps_what_another_patch_builds_on(team):
    team.toylib(helpers="")
    team.add("helper", helpers="def twice(x):\n    return 2 * x\n")
    team.add("user", ops="from .helpers import twice\n" + OPS.replace("else x", "else twice(x)"))
    into = ("--into", team.catalogue)
    assert "toylib.user builds on it" in team.refusal("remove", "toylib.helper", *into)
    assert "has no patch" in team.refusal("remove", "toylib.user", "toylib.typo", *into)
    assert team.output(SHOW) == PATCHED
    team.cli("remove", "toylib.helper", "toylib.user", *into)
    assert [path.name for path in team.catalogue.iterdir()] == ["autopatch.toml"]
    team.patch(into=team.site / "autopatch/patches")
    assert "is built in" in team.refusal("remove", "toylib.fix")
