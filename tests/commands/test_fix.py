"""`fix`, on toy releases that lie in a folder which pip takes for its index."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from sandbox import FIXED, OPS, PATCHED, SHOW, UNPATCHED, write

SCRIPT = "import toylib\nassert toylib.scale(-1) == -2\n"


@pytest.fixture
def box(box):
    box.toylib()
    write(box.cwd / "repro.py", SCRIPT)
    return box


def fix(box, *options, command=("python", "repro.py"), exits=0, **variables):
    arguments = ("fix", *options, "--json", "--", *command)
    return json.loads(box.cli(*arguments, exits=exits, **box.index | variables).stdout)


def changed_lines(result):
    lines = [line for line in result["diff"].splitlines() if not line.startswith(("+++", "---"))]
    return [line[0] + line[1:].strip() for line in lines if line[0] in "+-" and line[1:].strip()]


def test_from_a_failing_script_to_a_verified_patch(box):
    box.release("1.1", ops=OPS.replace("LIMIT = 1", "LIMIT = 3"))
    box.release("1.2", ops=FIXED.replace("LIMIT = 1", "LIMIT = 3"))
    box.release("1.3", ops=FIXED)
    box.release("2.0", ops="def scale(x, factor=2):\n    return factor * x\n")
    shown = box.cli("fix", "--", "python", "repro.py", **box.index).stdout
    assert "repro.py fails with toylib 1.0 (3 of 3 runs)" in shown
    assert "toylib 1.2 has a fix: scale, 2 lines" in shown
    assert "Not checked: " in shown and "LIMIT = 3" not in shown
    folder = box.cwd / "patches/toylib/scale"
    assert (folder / "LICENSE").read_text() == "Upstream's licence."
    assert "toylib 1.2" in (folder / "patch.py").read_text()
    assert (box.cwd / "patches/pyproject.toml").exists()
    (box.cwd / "repro.py").unlink()
    assert box.output(SHOW) == UNPATCHED
    assert box.output(SHOW, AUTOPATCH_PATH="patches") == PATCHED
    (row,) = box.json("verify", AUTOPATCH_PATH="patches")["patches"]
    assert row["verdict"] == "fixed"


def test_a_regression_is_mended_from_the_release_before(box):
    box.release("0.8", ops="def scale(x, factor=2):\n    return factor * x\n")
    box.release("0.9", ops=FIXED)
    box.release("1.1")
    assert fix(box)["release"] == "0.9"


@pytest.mark.parametrize("kind", ["version", "wheel", "package", "checkout"])
def test_each_kind_of_source(box, kind):
    wheel = box.release("1.1", ops=FIXED)
    shutil.unpack_archive(wheel, box.folder / "my checkout/src", "zip")
    sources = {"version": "1.1", "wheel": wheel, "checkout": box.folder / "my checkout"}
    result = fix(box, "--from", sources.get(kind, box.folder / "my checkout/src/toylib"))
    assert result["functions"] == ["scale"]


def test_uv_speaks_to_the_index_that_it_is_set_up_for(box):
    uv = shutil.which("uv", path=os.path.dirname(sys.executable))
    box.release("1.1")
    box.release("1.2", ops=FIXED)
    write(box.cwd / "uv.toml", f"no-index = true\nfind-links = ['{box.folder / 'index'}']\n")
    assert fix(box, UV=uv, PIP_FIND_LINKS="")["release"] == "1.2"


def test_it_takes_only_the_lines_that_are_needed_and_what_they_need(box):
    old = """
    class Scaler:
        def run(self, x):
            x = x + 0
            if x < 0:
                return x
            limit = 10
            return min(2 * x, limit)

    def scale(x):
        return Scaler().run(x)
    """
    new = """
    import math
    import textwrap
    from .signs import sign

    TWO = 2
    UNUSED = 3

    class Scaler:
        factor = TWO

        def size(self, x):
            return math.fabs(x)

        def run(self, x):
            x = float(x)
            if x < 0:
                return sign(x) * self.size(x) * self.factor
            limit = 99
            return min(2 * x, limit)

    def scale(x):
        return Scaler().run(x)
    """
    box.toylib(ops=old)
    box.release("1.1", ops=new, signs="def sign(x):\n    return -1 if x < 0 else 1\n")
    assert sorted(changed_lines(fix(box))) == [
        "+TWO = 2",
        "+def sign(x):",
        "+def size(self, x):",
        "+factor = TWO",
        "+from .signs import sign",
        "+import math",
        "+return -1 if x < 0 else 1",
        "+return math.fabs(x)",
        "+return sign(x) * self.size(x) * self.factor",
        "-return x",
    ]


def test_a_branch_that_never_ran_follows_a_variable_that_becomes_a_list(box):
    def ops(value, use):
        return (
            f"LIMIT = 1\ndef scale(x, factor=2):\n    signs = {value}\n    x = x + 0\n"
            f"    if factor == 3:\n        return max(x * 3, {use})\n    x = x * factor\n"
            f"    return min(x, abs(x) * {use})\n"
        )

    box.toylib(ops=ops("-3", "signs"))
    box.release("1.1", ops=ops("[1]", "signs[0]"))
    assert "+return max(x * 3, signs[0])" in changed_lines(fix(box))


@pytest.mark.parametrize("is_read_elsewhere", [False, True])
def test_an_attribute_that_a_fix_drops_takes_its_readers_along(box, is_read_elsewhere):
    def ops(setting, description):
        return (
            f"class Scaler:\n    def __init__(self):\n        {setting}\n"
            f"    def describe(self):\n        return {description}\n"
            "def scale(x):\n    return x * getattr(Scaler(), 'factor', 1)\n"
        )

    box.toylib(ops=ops("self.mode = 'plain'", "self.mode"))
    box.release("1.1", ops=ops("self.factor = 2", "'plain'"))
    if is_read_elsewhere:
        write(box.site / "toylib/show.py", "def show(scaler):\n    return scaler.mode\n")
        assert fix(box, exits=1)["folder"] is None
    else:
        assert "+return 'plain'" in changed_lines(fix(box))


def test_the_nearest_release_is_cut_down_too(box):
    def ops(body):
        return f"def scale(x):\n    y = x\n{body}    return z\n"

    box.toylib(ops=ops("    z = y\n    y = 0\n    y = 1\n"))
    box.release("1.1", ops=ops("    z = y + y\n    y = 0\n    y = 5\n"))
    box.release("2.0", ops=ops("    z = scale and 2 * x\n"))
    done = box.cli("fix", "--json", "--", "python", "repro.py", **box.index)
    assert "Trying toylib 2.0" in done.stderr and "Trying toylib 1.1" not in done.stderr
    assert changed_lines(json.loads(done.stdout)) == ["-z = y", "+z = y + y"]


def test_a_method_is_found_in_the_base_class_that_it_has_moved_to(box):
    method = "    def times(self, x):\n        return {}\n"
    scale = "LIMIT = 1\ndef scale(x):\n    return Own().times(x)\n"
    box.toylib(ops=f"class Base:\n    pass\nclass Own(Base):\n{method.format('x')}{scale}")
    box.release(
        "1.1", ops=f"class Base:\n{method.format('2 * x')}class Own(Base):\n    pass\n{scale}"
    )
    assert fix(box)["functions"] == ["Own.times"]


def test_a_method_is_found_in_the_subclass_that_it_has_moved_to(box):
    method = "    def times(self, x):\n        {}\n"
    scale = "def scale(x):\n    return Own().times(x)\n"
    box.toylib(ops=f"class Own:\n{method.format('return x')}{scale}")
    classes = (
        f"class Own:\n{method.format('...')}class Plain(Own):\n{method.format('return 2 * x')}"
    )
    box.release("1.1", ops=classes + scale)
    assert changed_lines(fix(box)) == ["-return x", "+return 2 * x"]


def test_deleting_a_call_that_has_only_moved_is_no_fix(box):
    def ops(before, inside):
        return (
            f"def validate(x):\n    assert x > 0\ndef prepare(x):\n{before}    return x\n"
            f"def scale(x):\n    x = prepare(x)\n    y = 2 * x\n{inside}    return y\n"
        )

    box.toylib(ops=ops("", "    validate(x)\n"))
    box.release("1.1", ops=ops("    x > 0 and validate(x)\n", ""))
    assert fix(box, exits=1)["folder"] is None


def test_lines_that_have_moved_to_a_helper_are_not_just_deleted(box):
    body = "    if x < 0:\n        x = x / 2  # the fault\n    return multiply(x, 2)\n"
    start = "def multiply(x, n):\n    return x * n\ndef scale(x):\n"
    box.toylib(ops=start + body)
    box.release("1.1", ops=f"{start}    return _scale(x)\ndef _scale(x):\n{body}")
    assert fix(box, exits=1)["folder"] is None


def test_a_line_that_moves_within_a_function_is_put_in_its_new_place(box):
    def ops(*lines):
        return "def scale(x):\n" + "".join(f"    {line}\n" for line in (*lines, "return y"))

    box.toylib(ops=ops("x = max(x, 0)", "y = 2 * x", "y += 0", "y += 0"))
    box.release("1.1", ops=ops("y = 2 * x", "y += 0", "y += 0", "x = max(x, 0)"))
    assert changed_lines(fix(box)) == ["-x = max(x, 0)", "+x = max(x, 0)"]


def test_a_branch_is_not_taken_from_under_the_opposite_condition(box):
    def ops(test, first, second):
        return f"def scale(x):\n    if {test}:\n        {first}\n    else:\n        {second}\n"

    box.toylib(ops=ops("x > 0", "return sum([x, x, 0])", "return -abs(x)"))
    box.release("1.1", ops=ops("x <= 0", "return -abs(x) * 2", "return sum([x, x, 0])"))
    assert {"+if x <= 0:", "+return -abs(x) * 2"} <= set(changed_lines(fix(box)))


def test_a_body_that_has_moved_to_a_helper_is_compared_there(box):
    body = "    y = abs(x) + min(x, 0) + min(x, 0)\n    z = y * {}\n    return int(z)\n"
    box.toylib(ops="def scale(x):\n" + body.format(1))
    wrapper = "def scale(x):\n    return _scale(x, True)\ndef _scale(x, is_new):\n    x *= is_new\n"
    box.release("1.1", ops=wrapper + body.format(2))
    assert changed_lines(fix(box)) == ["-z = y * 1", "+z = y * 2"]


@pytest.mark.parametrize("fault", ["x", "x / 0"])
def test_a_change_that_calls_a_faulty_helper_brings_the_fix_of_that_helper(box, fault):
    ops = "def _double(x):\n    return {}\ndef scale(x):\n    return {}\n"
    box.toylib(ops=ops.format(fault, "x"))
    box.release("1.1", ops=ops.format("2 * x", "_double(x)"))
    assert sorted(fix(box)["functions"]) == ["_double", "scale"]


def test_a_module_is_named_as_the_installed_file_imports_it(box):
    inner = "def double(x):\n    return 2 * x\n"
    imports = "from toylib import outer as tools\nfrom toylib import inner\n"
    box.toylib(ops=f"{imports}def scale(x):\n    return x\n")
    write(box.site / "toylib/inner.py", inner)
    write(box.site / "toylib/outer.py", "NAME = 'outer'\n")
    ops = "from toylib import inner as tools\ndef scale(x):\n    return tools.double(x)\n"
    box.release("1.1", ops=ops, inner=inner)
    assert changed_lines(fix(box)) == ["-return x", "+return inner.double(x)"]


def test_a_condition_that_is_split_in_two_is_taken_whole(box):
    start, end = "def scale(x):\n    if x > 0 and x != 7:\n", "    return x\n"
    box.toylib(ops=f"{start}        return 2 * x\n{end}")
    nested = "def scale(x):\n    if x:\n        if x != 7:\n            return 2 * x\n"
    box.release("1.1", ops=nested + end)
    assert "+if x != 7:" in changed_lines(fix(box))


def test_a_constant_can_be_the_fix(box):
    ops = "FACTOR = 1\ndef scale(x):\n    return x * FACTOR\n"
    box.toylib(ops=ops)
    box.release("1.1", ops=ops.replace("= 1", "= 2"))
    assert changed_lines(fix(box)) == ["-FACTOR = 1", "+FACTOR = 2"]


PRIVATE = (
    "def _times(x):\n    return x\ndef scale(x):\n    return _times(x)\n",
    "def _times(x, n):\n    return x * n\ndef scale(x):\n    return _times(x, 2)\n",
)
OTHER = "from .ops import _times\ndef same(x):\n    return _times(x)\n"


def test_a_caller_that_never_ran_is_carried_along(box):
    box.toylib(ops=PRIVATE[0], other=OTHER)
    box.release("1.1", ops=PRIVATE[1], other=OTHER.replace("_times(x)", "_times(x, 1)"))
    fix(box, "--into", box.catalogue)
    assert box.output("import toylib.other; print(toylib.other.same(5))") == "5"


@pytest.mark.parametrize(
    "later",
    [
        {"ops": PRIVATE[1]},  # Upstream has deleted the other caller.
        {"ops": "def scale(value):\n    return value * 2\n"},  # Users pass `x=`.
        {"ops": "import not_installed\ndef scale(x):\n    return x * 2 or not_installed.f()\n"},
    ],
)
def test_a_change_that_would_break_other_calls_is_not_taken(box, later):
    box.toylib(ops=PRIVATE[0], other=OTHER)
    box.release("1.1", **later)
    assert fix(box, exits=1)["folder"] is None
    assert not (box.cwd / "patches").exists()


def test_a_failure_says_what_was_tried(box):
    box.release("1.1", ops=OPS.replace("else x", "else 0"))
    shown = box.cli("fix", "--", "python", "repro.py", exits=1, **box.index).stdout
    assert "Tried toylib 1.1: scale" in shown and "Nothing points to compiled code" in shown
    box.toylib(ops="import os\ndef scale(x):\n    os.abort()\n")
    box.release("1.1", ops="import os\ndef scale(x):\n    os.abort()\n")
    assert fix(box, exits=1)["in_compiled_code"]


@pytest.mark.parametrize("way_out", ["raise SystemExit(0)", "os._exit(0)", "pytest.skip()"])
def test_leaving_early_is_no_pass(box, way_out):
    box.release("1.1", ops=f"import os, pytest\ndef scale(x, factor=2):\n    {way_out}\n")
    write(box.cwd / "test_it.py", "import toylib\ndef test():\n    assert toylib.scale(-1) == -2\n")
    command = ["python", "-m", "pytest"] if "skip" in way_out else ["python", "repro.py"]
    assert fix(box, command=command, exits=1, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)["tried"]


def test_a_test_that_runs_a_child_process_is_kept_with_its_files(box):
    box.release("1.1", ops=FIXED)
    test = "import subprocess, sys\ndef test_child():\n"
    test += "    subprocess.run([sys.executable, 'repro.py', open('n.txt').read()], check=True)\n"
    write(box.cwd / "tests/test_it.py", test)
    write(box.cwd / "n.txt", "1")
    command = ["python", "-m", "pytest", "-k", "child"]
    fix(box, "--into", box.catalogue, command=command, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    shutil.rmtree(box.cwd)
    box.cwd.mkdir()
    assert box.json("verify")["patches"][0]["verdict"] == "fixed"


def test_a_secret_that_the_script_reads_is_not_stored(box):
    box.release("1.1", ops=FIXED)
    write(box.cwd / ".env", "TOKEN=secret")
    write(box.cwd / "repro.py", f"open('.env').read()\n{SCRIPT}")
    assert ".env" in " ".join(fix(box)["notes"])
    assert not any(b"secret" in each.read_bytes() for each in box.cwd.glob("patches/*/*/**/*.*"))


def test_check_has_the_last_word(box):
    box.release("1.1", ops=FIXED.replace("x * factor if", "0 if"))
    write(box.cwd / "ours.py", "import toylib\nassert toylib.scale(1) == 2\n")
    assert "--check fails" in fix(box, "--check", "python ours.py", exits=1)["why_not"]
    box.release("1.2", ops=FIXED)
    result = fix(box, "--check", "python ours.py")
    assert result["release"] == "1.2" and "`python ours.py` passes" in result["checked"]


@pytest.mark.parametrize("passes", ["n % 2", "n > 3"])
def test_a_command_that_wavers_proves_nothing(box, passes):
    box.release("1.1", ops=OPS.replace("else x", "else 0"))
    counting = "import toylib\ntoylib.scale(-1)\nn = open('../n', 'a').write('x')\n"
    write(box.cwd / "repro.py", f"{counting}n = len(open('../n').read())\nassert {passes}\n")
    assert "wavers" in fix(box, exits=1)["why_not"]


def test_a_patch_that_is_off_is_named_first(box):
    box.patch(opt_in=True)
    box.release("1.1", ops=FIXED)
    assert fix(box)["mended_by"] == ["toylib.fix"]


def test_it_builds_on_the_teams_diffs_and_works_under_a_lock(box):
    ours = OPS.replace("    return", "    x = int(x)\n    return")
    box.add(ops=ours)
    box.cli("lock", "the.lock")
    box.release("1.1", ops=FIXED)
    assert len(changed_lines(fix(box, "--into", box.catalogue, AUTOPATCH_LOCK="the.lock"))) == 2
    assert box.output("import toylib; print(toylib.scale(-1.5))") == PATCHED


def test_each_misuse_gets_one_error(box):
    def refusal(*options, command=("python", "repro.py")):
        done = box.cli("fix", *options, "--", *command, exits=2, **box.index)
        assert "Traceback" not in done.stderr
        return done.stderr.splitlines()[-1]

    assert "after --" in refusal(command=())
    assert "passes already" in refusal(command=("python", "-c", "import toylib"))
    assert "cannot run no-such" in refusal(command=("no-such",))
    assert "starts no Python" in refusal(command=("false",))
    assert "no code of" in refusal(command=("python", "-c", "1 / 0"))
    assert "is not installed" in refusal("missing")
    assert "neither a wheel nor a folder" in refusal("--from", "repro.py")
    assert "no wheel of toylib==7" in refusal("--from", "7")
    assert "no wheel of toylib" in refusal()
    assert not (box.cwd / "patches").exists()


HANGS = """\
import os, subprocess, time
def scale(x, factor=2):
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    open(os.environ["HOME"] + "/pids", "a").write(f"{os.getpid()} {child.pid} ")
    time.sleep(600)
"""


def survivors(box):
    stats = [Path("/proc", pid, "stat") for pid in (box.folder / "pids").read_text().split()]
    return [each for each in stats if each.exists() and each.read_text().split()[2] != "Z"]


def test_a_trial_that_hangs_is_ended_with_its_children(box):
    box.release("1.1", ops=HANGS)
    box.release("1.2", ops=FIXED)
    assert fix(box)["release"] == "1.2"
    assert not survivors(box)


def test_ctrl_c_leaves_nothing_and_the_next_run_goes_on(box):
    box.release("1.1", ops=OPS.replace("else x", "else print('1.1', file=open('../log', 'a'))"))
    box.release("1.2", ops=HANGS)
    (scratch := box.folder / "tmp").mkdir()
    with subprocess.Popen(
        [box.python, "-m", "autopatch", "fix", "--", "python", "repro.py"],
        cwd=box.cwd,
        env=box.environment(**box.index, TMPDIR=scratch),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        pids = box.folder / "pids"
        while process.poll() is None and not (pids.exists() and pids.read_text()):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert not survivors(box) and not any(scratch.iterdir())
    assert [each.name for each in box.cwd.iterdir()] == ["repro.py"]
    assert "0.2 minutes" in fix(box, "--max-minutes", 0.2, exits=1)["why_not"]
    assert (box.folder / "log").read_text() == "1.1\n"
