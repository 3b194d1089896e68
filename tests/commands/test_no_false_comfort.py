"""A command says which process it speaks of, and behaves as one expects on a terminal."""

import os
import pty
import subprocess

from sandbox import write


def test_another_activated_environment(box):
    box.patch()
    other = {"VIRTUAL_ENV": box.cwd}
    status = box.cli("status", **other)
    assert str(box.python) in status.stdout and f"environment is {box.cwd}" in status.stderr
    assert box.cli("status", VIRTUAL_ENV=box.venv, CONDA_PREFIX=box.cwd).stderr == ""
    assert "toylib is not installed" in box.cli("verify", "toylib", exits=1).stderr
    assert "would be empty" in box.refusal("lock", **other)
    box.cli("lock")
    assert "proves nothing" in box.refusal("lock", "--check", **other)


def test_a_kernel_that_started_before_the_install(toy):
    kernel = """
        import pathlib, subprocess, sys, time
        def status():
            print(subprocess.getoutput(f"{sys.executable} -m autopatch status"), "|")
        status()
        time.sleep(0.1)
        pathlib.Path(sys.argv[1]).touch()
        status()
    """
    toy.run("import time; time.sleep(0.1)")
    done = toy.call(write(toy.cwd / "ipykernel_launcher.py", kernel), toy.site / "autopatch.pth")
    before, after, _ = done.stdout.split("|")
    assert "not the state of the Jupyter kernel" in before and "is not patched" in after
    assert "Jupyter" not in toy.cli("status").stdout


def test_files_in_the_working_directory_that_are_not_in_force(toy):
    toy.cli("lock"), toy.cli("init", "ours")
    write(toy.cwd / "pyproject.toml", "[tool.autopatch]\ndisable = ['toylib']")
    lock, table, folder = toy.json("status")["notes"]
    assert "autopatch.lock" in lock and "[tool.autopatch]" in table and "ours/" in folder
    assert toy.json("status", AUTOPATCH_LOCK="autopatch.lock", AUTOPATCH_PATH="ours")["notes"] == [
        table
    ]


def test_verify_tells_each_verdict_as_it_comes(toy):
    toy.patch("toylib.slow", "", reproducer="import time; time.sleep(600)")
    command = [toy.python, "-m", "autopatch", "verify"]
    with subprocess.Popen(
        command, env=toy.environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        first = process.stdout.readline()
        process.terminate()
    assert first.split() == ["fixed", "toylib.fix"]


def on_a_terminal(box, *arguments, **variables):
    ours, theirs = pty.openpty()
    environment = box.environment(TERM="xterm", COLUMNS=40, LINES=24, NO_COLOR="") | variables
    command = [box.python, "-m", "autopatch", *arguments]
    subprocess.run(command, env=environment, stdout=theirs, stderr=theirs, check=True)
    return os.read(ours, 1 << 16).decode()


def test_colour_and_a_bar_on_a_terminal(toy):
    shown = on_a_terminal(toy, "verify")
    assert "\x1b[32mfixed" in shown and "[1/1]" not in shown
    assert "\x1b[3" not in on_a_terminal(toy, "verify", NO_COLOR="1")


def test_list_filters_and_fits(toy):
    toy.patch("other.slow_start", kind="crash", affects=[f"==1.{n}" for n in range(20)])

    def ids(*words):
        return [row["id"] for row in toy.json("list", *words)["patches"]]

    assert ids("toylib") == ids("toylib", "LONGER") == ids("wrong-result") == ["toylib.fix"]
    assert ids("slow") == ["other.slow_start"] and ids("toylib", "slow") == []
    assert max(map(len, on_a_terminal(toy, "list", NO_COLOR="1").splitlines())) == 40


def test_completion_of_commands_options_and_ids(toy):
    def complete(line):
        output = toy.cwd / "words"
        toy.cli(
            _ARGCOMPLETE=1,
            COMP_LINE=line,
            COMP_POINT=len(line),
            _ARGCOMPLETE_STDOUT_FILENAME=output,
        )
        return output.read_text().split()

    assert complete("autopatch ver") == ["verify"]
    assert complete("autopatch verify --ti") == ["--timeout"]
    assert (
        complete("autopatch explain toylib.")
        == complete("autopatch verify -j2 toylib.")
        == ["toylib.fix"]
    )
    assert "complete" in toy.cli("completion", "bash").stdout
