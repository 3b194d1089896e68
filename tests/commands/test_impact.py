import json
import signal
import subprocess

import pytest
from sandbox import DIFF, EDIT, FIX, OPS, PATCHED, UNPATCHED, write

GUARDED = FIX.replace('"scale")', '"scale", when=lambda x, factor=2: x < 0)')
AFTER = "patch.after('toylib.ops')(lambda module: {})"
WAYS = {
    "wrap": GUARDED,
    "edit": EDIT.replace("within=", "when=lambda x: x < 0, within="),
    "set": AFTER.format(
        "[patch.set(module, 'scale', lambda x: 2 * x), patch.watch(module, 'scale', lambda"
        " x: x < 0)]"
    ),
}
JOB = "import sys, toylib\ntoylib.scale(1)\nprint(toylib.scale(int(sys.argv[1])))\nsys.exit(3)"


def impact(box, *arguments, flags=(), exits=0, **variables):
    done = box.cli(
        "impact",
        *flags,
        "--output",
        "out.json",
        "--",
        box.python,
        *arguments,
        exits=exits,
        **variables,
    )
    rows = json.loads((box.cwd / "out.json").read_text())["patches"]
    return done, {row["id"]: row for row in rows}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("observe", [False, True])
def test_a_bug_that_is_met_has_its_line(box, way, observe):
    box.toylib()
    box.patch(body=WAYS[way], opt_in=observe)
    job, flags = write(box.cwd / "job.py", JOB), ["--observe"] * observe
    done, rows = impact(box, job, "-1", flags=flags, exits=3)
    assert done.stdout.strip() == (UNPATCHED if observe else PATCHED)
    expected = {"level": "triggered", "calls": 2, "triggered": 1, "first": f"{job}:3"}
    assert rows["toylib.fix"].items() >= expected.items()
    assert f"first at {job}:3" in done.stderr and "traces" in done.stderr
    assert ("AUTOPATCH_ENABLE=toylib.fix" in done.stderr) == observe

    done, rows = impact(box, job, "1", flags=flags, exits=3)
    assert rows["toylib.fix"]["level"] == "reached" and "no guard was true" in done.stderr
    assert (
        impact(box, "-c", "import toylib", flags=flags)[1]["toylib.fix"]["level"] == "not-reached"
    )


def test_a_guard_runs_inside_a_block_whose_header_has_another(box):
    box.toylib(ops="def scale(x):\n    for each in [x]:\n        x = each + 1\n    return x\n")
    edit = "patch.edit('toylib.ops', {!r}, {!r}, when=lambda x: x {} 0)\n".format
    box.patch(body=edit("in [x]", "in (x,)", ">") + edit("each + 1", "each + 2", "<"))
    rows = impact(box, "-c", "import toylib; toylib.scale(-1)")[1]
    assert rows["toylib.fix"]["level"] == "triggered"


MORE = """
RULES = {"double": lambda x: x + 0}
def outer():
    def inner():
        return 'old'
    return inner
def kernel():
    return 'text'
"""
PATCHES = {
    "unguarded": (FIX, "reached"),
    "constant": (AFTER.format("patch.set(module, 'LIMIT', 5)"), "unknown"),
    "edited_constant": ("patch.edit('toylib.more', 'RULES =', 'RULES = TABLE =')", "unknown"),
    "rule": ("patch.edit('toylib.more', 'x + 0', 'x + x')", "reached"),
    "nested": ("patch.edit('toylib.more', \"'old'\", \"'new'\")", "not-reached"),
    "compiled": ("patch.edit('toylib.more', \"'text'\", \"'txt'\")", "unknown"),
    "around": ("patch.around('toylib.more')(lambda module, run: run())", "unknown"),
    "pasted": ("@patch.after('toylib.late')\ndef fix(module): module.f = lambda: 'new'", "reached"),
    "never_loaded": ("patch.edit('toylib.unused', '= 1', '= 2')", "not-reached"),
    "failed": ("patch.edit('toylib.ops', 'gone', 'x')", "unknown"),
}


@pytest.mark.parametrize("observe", [False, True])
def test_what_cannot_be_watched_is_never_called_not_reached(box, observe):
    box.toylib(more=MORE, late="def f(): return 'old'", unused="VALUE = 1")
    for name, (body, _) in PATCHES.items():
        box.patch(f"toylib.{name}", body)
    code = (
        "import inspect, toylib; from toylib import late, more; more.outer();"
        " inspect.getsource(more.kernel);"
        "print(toylib.scale(-1), toylib.ops.LIMIT, more.RULES['double'](1), late.f())"
    )
    done, rows = impact(box, "-c", code, flags=["--observe"] * observe)
    assert done.stdout.split() == (["-1", "1", "1", "old"] if observe else ["-2", "5", "2", "new"])
    assert {name[7:]: row["level"] for name, row in rows.items()} == {
        name: level for name, (_, level) in PATCHES.items()
    }
    assert "has no guard" in rows["toylib.unguarded"]["detail"]
    assert [row["level"] for row in rows.values()] == sorted(
        (level for _, level in PATCHES.values()), key=["reached", "unknown", "not-reached"].index
    )


@pytest.mark.parametrize("observe", [False, True])
@pytest.mark.parametrize("change", ["adds", "removes"])
def test_a_diff_is_reached_when_its_function_runs(box, observe, change):
    text = DIFF.replace("+4,4", "+4,5").replace("\n+ ", "\n+    x += 0\n+ ")
    if change == "removes":
        text = DIFF.replace("+4,4", "+4,3").rpartition("+")[0]
    box.toylib(ops=OPS)
    write(box.patch(body="patch.diff('fix.diff')").with_name("fix.diff"), "").write_text(text)
    for code, level in [("pass", "not-reached"), ("toylib.scale(1)", "reached")]:
        _, rows = impact(box, "-c", f"import toylib; {code}", flags=["--observe"] * observe)
        assert rows["toylib.fix"]["level"] == level


def test_an_observed_run_reports_no_fix(toy):
    code = "import autopatch; autopatch.require('toylib')"
    assert "fixes nothing" in impact(toy, "-c", code, flags=["--observe"], exits=1)[0].stderr


def test_a_command_without_the_hook_is_unknown(toy):
    assert impact(toy, "-S", "-c", "pass")[1]["toylib.fix"]["level"] == "unknown"
    assert impact(toy, "-c", "pass")[1]["toylib.fix"]["level"] == "not-reached"
    assert "cannot run" in toy.refusal("impact", "--", "no-such-command")
    assert "cannot write" in toy.refusal("impact", "--output", "gone/out.json", "--", "true")


def test_every_process_counts_and_reports_merge(toy):
    toy.patch(body=GUARDED)
    job = """
        import multiprocessing, os, toylib
        def work():
            [toylib.scale(-1) for _ in range(1000)]
            os.kill(os.getpid(), 9)
        if __name__ == "__main__":
            toylib.scale(-1)
            for method in ("fork", "fork", "spawn", "forkserver"):
                multiprocessing.get_context(method).Process(target=work).start()
    """
    _, rows = impact(toy, write(toy.cwd / "job.py", job))
    assert rows["toylib.fix"]["triggered"] == 4001
    (toy.cwd / "out.json").rename(toy.cwd / "first.json")
    impact(toy, "-c", "import toylib; toylib.scale(1)")
    done = toy.cli("impact", "--merge", "out.json", "first.json")
    assert "4001 of 4002 calls" in done.stderr and "job.py:7" in done.stderr
    assert "not a report" in toy.refusal("impact", "--merge", "job.py")


def test_ctrl_c_still_gives_a_report(toy):
    toy.patch(body=GUARDED)
    code = "import time, toylib; print(toylib.scale(-1), flush=True); time.sleep(90)"
    with subprocess.Popen(
        [toy.python, "-m", "autopatch", "impact", "--", toy.python, "-c", code],
        env=toy.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "triggered" in process.communicate(timeout=60)[1] and process.returncode == 130


def test_a_run_compiles_afresh_and_an_ordinary_one_loads_nothing(toy):
    code = "import autopatch, toylib; print(autopatch.cache_tag('toylib'))"
    assert len({toy.output(code), *(impact(toy, "-c", code)[0].stdout.strip() for _ in "ab")}) == 3
    assert toy.output("import sys, toylib; print([n for n in sys.modules if 'tally' in n])") == "[]"


@pytest.mark.parametrize("workers", [(), ("-n", "1")], ids=["alone", "xdist"])
def test_pytest_names_the_tests(toy, workers):
    toy.patch(body=GUARDED)
    suite = "import toylib\ndef test_hit(): toylib.scale(-1)\ndef test_miss(): toylib.scale(1)"
    write(toy.cwd / "test_toy.py", suite)
    command = ("-m", "pytest", "-p", "autopatch", "-p", "xdist", *workers, "--autopatch-impact")
    summary = toy.call(*command, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1).stdout.partition(
        "autopatch impact"
    )[2]
    assert "test_toy.py::test_hit" in summary and "test_miss" not in summary
