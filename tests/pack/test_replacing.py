"""An earlier pack in the output folder, and runs that fail or die while they write."""

import errno
import fcntl
import itertools
import os
import resource
import shutil
import signal
import stat
import subprocess
import sys

import pytest
from pack.support import LAST_ROW, MANIFEST, code_object, expected, tree

# Kills itself just before its Nth change under the output folder, and says which that was.
KILLED_RUN = """
import os, signal, sys
from autopatch._cli import main
import autopatch.pack.build

def die_at_step(event, arguments):
    global steps
    if event in ("open", "os.link", "os.rename", "os.remove") and out in str(arguments[0]):
        steps -= 1
        if steps < 0:
            print(event, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

out = sys.argv[-1]
for line in sys.stdin:
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    else:
        steps = int(line)
        sys.addaudithook(die_at_step)
        sys.exit(main())
"""


def without_temporaries(files):
    return {name: content for name, content in files.items() if not name.endswith(".tmp")}


def test_stale_files_go_and_all_others_stay(work):
    work.put_earlier_pack()
    others = {
        "notes.txt": b"mine",
        ".notes.tmp": b"mine",
        "0123456789abcdef.co": b"not in modules",
        "modules/0123456789ABCDEF.co": b"upper case",
        "modules/0123456789abcdef.co.bak": b"a copy",
        "modules/0123456789abcdef.co\n": b"an odd name",
        "modules/fedcba9876543210.co": None,
        "gfx1201": None,
        "gfx1201/missing.txt": b"another target's",
    }
    for name, content in others.items():
        if content is None:
            (work.out / name).mkdir()
        else:
            (work.out / name).write_bytes(content)
    assert work.pack() == expected() | others


def test_the_list_of_missing_containers_goes_when_none_is_missing(work):
    work.put_earlier_pack()
    os.truncate(work.library, 0x2AE0)
    assert "missing.txt" not in work.pack()


def test_a_link_in_the_pack_is_replaced_and_not_written_through(work):
    work.put_earlier_pack()
    elsewhere = work.root / "elsewhere"
    elsewhere.write_bytes(b"mine")
    for name in ("0d1f7bd67d66134e.co", "0123456789abcdef.co"):
        (work.out / "modules" / name).symlink_to(elsewhere)
    assert work.pack() == expected()
    assert elsewhere.read_bytes() == b"mine"


def test_permissions_follow_the_umask(work):
    previous = os.umask(0o027)
    try:
        work.pack()
    finally:
        os.umask(previous)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in work.out.rglob("*")}
    assert modes == {(True, 0o750), (False, 0o640)}


@pytest.mark.parametrize("name", ["packs", "packs/out", "packs/out/modules"])
def test_a_file_in_the_place_of_a_folder_is_refused(work, name):
    (work.root / name).parent.mkdir(parents=True, exist_ok=True)
    (work.root / name).write_bytes(b"mine")
    before = tree(work.root)
    result = work.run()
    assert result.status == 1
    assert f"cannot write the pack in {work.out}" in result.stderr
    assert tree(work.root) == before


def test_a_folder_in_the_place_of_a_file_is_refused(work):
    work.put_earlier_pack()
    (work.out / "missing.txt").unlink()
    (work.out / "missing.txt").mkdir()
    before = tree(work.out)
    assert "missing.txt: not a regular file" in work.run().stderr
    assert tree(work.out) == before


@pytest.mark.parametrize("earlier", [False, True])
def test_running_out_of_space_changes_nothing(work, earlier):
    work.sql(f"UPDATE modules SET binary = ? WHERE {LAST_ROW}", code_object(bytes(2_000_000)))
    if earlier:
        work.put_earlier_pack()
    before = tree(work.root)
    done = subprocess.run(
        [sys.executable, "-m", "autopatch", *work.arguments()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.endswith(f"cannot write the pack in {work.out}: File too large\n")
    assert tree(work.root) == before


@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.EIO, "I/O error"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_failure_among_the_renames_is_undone(work, monkeypatch, hard_links, fault, status):
    before = work.put_earlier_pack()
    replace = os.replace
    renamed = []

    def failing_replace(source, destination):
        renamed.append(destination.name)
        if len(renamed) == failing:
            raise fault
        replace(source, destination)

    def no_link(*args, **kwargs):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "replace", failing_replace)
    if not hard_links:
        monkeypatch.setattr(os, "link", no_link)
    for failing in range(1, 7):
        assert work.run().status == status, failing
        assert tree(work.out) == before
        renamed.clear()
    failing = None
    assert work.pack() == expected()
    assert renamed[5:] == [MANIFEST]


def test_a_kill_at_any_step_is_mended_by_a_rerun(work):
    events = []
    with subprocess.Popen(
        [sys.executable, "-c", KILLED_RUN, *work.arguments()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as runner:
        for step in itertools.count():
            before = work.put_earlier_pack()
            print(step, file=runner.stdin, flush=True)
            event, status = runner.stdout.readline().strip(), int(runner.stdout.readline())
            if status == 0:
                break
            assert status == -signal.SIGKILL
            if "os.rename" not in events:
                assert without_temporaries(tree(work.out)) == before
            events.append(event)
            assert work.pack() == expected()
            shutil.rmtree(work.out)
    assert events.count("os.rename") == 6
    assert {"open", "os.remove"} <= set(events)


def test_a_second_run_does_not_mix_with_one_that_is_writing(work):
    work.put_earlier_pack()
    (work.out / ".autopatch-pack-0123456789abcdef.tmp").write_bytes(b"the other run's")
    before = tree(work.out)
    descriptor = os.open(work.out, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        assert "another run is writing" in work.run().stderr
        assert tree(work.out) == before
    finally:
        os.close(descriptor)
    assert work.pack() == expected()
