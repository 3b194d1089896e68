import os

import pytest
from sandbox import BROKEN, FIX, REPRODUCER, write

CATCHES = """
    import toylib
    from autopatch.reproducer import run
    run(lambda: toylib.scale(-1) != -2)
"""


def verdict(box, *names, exits=0, **variables):
    (row,) = box.json("verify", *names, exits=exits, **variables)["patches"]
    return row["verdict"]


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ({}, "fixed"),
        ({"opt_in": True}, "fixed"),
        ({"reproducer": "pass"}, "not-affected"),
        ({"reproducer": "raise SystemExit(77)"}, "cannot-tell"),
        ({"reproducer": None}, "cannot-tell"),
        ({"reproducer": "import os, toylib\nif toylib.scale(-1) == -1: os.abort()"}, "fixed"),
        ({"reproducer": REPRODUCER.replace("==", "!=")}, "broken"),
        ({"body": ""}, "broken"),
        ({"body": BROKEN}, "broken"),
        ({"body": FIX.replace("abs(", "missing("), "reproducer": CATCHES}, "broken"),
        ({"body": "def ("}, "broken"),
        ({"affects": "<1"}, "unpatched"),
        ({"tested": "0.9"}, "unpatched"),
        ({"tested": "0.9", "opt_in": True}, "unpatched"),
    ],
)
def test_verdicts(box, patch, expected):
    box.toylib()
    box.patch(**patch)
    assert verdict(box, exits=int(expected == "broken"), AUTOPATCH_STRICT=1) == expected


def test_a_patch_that_the_user_turned_off_is_unpatched_with_the_reason(toy):
    for value in ("1", "toylib.fix"):
        (row,) = toy.json("verify", AUTOPATCH_DISABLE=value)["patches"]
        assert row["verdict"] == "unpatched" and "AUTOPATCH_DISABLE" in row["detail"]
    assert verdict(toy, AUTOPATCH_DISABLE="off") == "fixed"


def test_off_disables_that_one_patch(toy):
    limit = "patch.after('toylib.ops')(lambda module: patch.set(module, 'LIMIT', 5))"
    toy.patch("toylib.limit", limit)
    toy.patch(reproducer="import toylib\nassert toylib.ops.LIMIT == 5 or exit(77)\n" + REPRODUCER)
    assert verdict(toy, "toylib.fix") == "fixed"


def test_every_reproducer_counts_and_sees_its_librarys_folder(toy):
    write(toy.catalogue / "toylib/shim.py", "STATUS = 1")
    write(toy.catalogue / "toylib/fix/reproduce_more.py", "import shim; exit(shim.STATUS)")
    (row,) = toy.json("verify", exits=1)["patches"]
    assert row["detail"] == "reproduce_more.py: with the patch on: exit status 1"


def test_a_hung_reproducer_and_its_children_are_stopped(toy):
    hang = """
        import subprocess, sys
        child = subprocess.Popen(["sleep", "600"])
        print(child.pid, file=open("pids", "a"), flush=True)
        child.wait()
    """
    toy.patch(reproducer=hang)
    (row,) = toy.json("verify", "--timeout", "3")["patches"]
    assert (row["verdict"], row["detail"]) == ("cannot-tell", "timed out after 3 s")
    for pid in (toy.cwd / "pids").read_text().split():
        stat = f"/proc/{pid}/stat"
        assert not os.path.exists(stat) or ") Z " in (toy.cwd / stat).read_text()


def test_runs_are_side_by_side(toy):
    meet = """
        import os, time
        open(f"here{os.getpid()}", "w").close()
        while len(os.listdir()) < 2:
            time.sleep(0.01)
    """
    toy.patch(reproducer=meet)
    assert verdict(toy, "--timeout=60") == "not-affected"


def test_for_people_with_progress_and_without_absent_libraries(toy):
    toy.patch("elsewhere.fix", FIX)
    done = toy.cli("verify")
    assert done.stdout.startswith("fixed        toylib.fix") and done.stdout.endswith("1 fixed\n")
    assert "[1/1] toylib.fix" in done.stderr and "elsewhere" not in done.stdout
    assert verdict(toy, "elsewhere", exits=1) == "cannot-tell"
    assert "did you mean toylib?" in toy.refusal("verify", "toylip")
