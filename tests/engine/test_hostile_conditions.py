"""In none of these does a program fail or hang because of the hook, or see half a patch."""

import os
import shutil
import subprocess

import pytest
from sandbox import BROKEN, FIX, OPS, PATCHED, SHOW, UNPATCHED, Sandbox, write

# Root may write anywhere, so under root the kernel's refusal is simulated at the same calls.
REFUSE = """
import os, sys
def refuse(event, args):
    if {} and str(args[0]).startswith({!r}):
        raise PermissionError(13, "Permission denied")
if os.geteuid() == 0:
    sys.addaudithook(refuse)
"""
WRITES = "(event == 'os.mkdir' or event == 'open' and args[2] & (os.O_WRONLY | os.O_RDWR))"


def restrict(box, folder, mode, condition):
    write(box.site / "aa_refuse.py", REFUSE.format(condition, str(folder)))
    write(box.site / "aa_refuse.pth", "import aa_refuse")
    for path in sorted([folder, *folder.rglob("*")], reverse=True):
        path.chmod(mode)


def test_read_only_site_packages(toy):
    restrict(toy, toy.site, 0o555, WRITES)
    assert toy.output(SHOW, PYTHONDONTWRITEBYTECODE="") == PATCHED
    assert not list(toy.catalogue.rglob("*.pyc"))


def test_an_unreadable_or_dangling_catalogue_harms_no_other(toy):
    packs = toy.catalogue.parent
    toy.patch("toylib.hidden", "print('ran')", into=packs / "unreadable")
    (packs / "dangling").symlink_to("nowhere")
    (packs / "loop").symlink_to("loop")
    write(packs / "a-file", "")
    write(packs / "odd/toylib", "a file where a folder belongs")
    write(toy.catalogue / "toylib/empty/README", "")
    restrict(toy, packs / "unreadable", 0, "event in ('open', 'os.listdir')")
    assert toy.output(SHOW, AUTOPATCH_PATH=packs / "loop") == PATCHED
    assert toy.json("status")["patches"][0]["state"] == "pending"


@pytest.mark.parametrize("damage", ["missing", "broken"])
def test_a_dependency_is_missing_or_broken(toy, damage):
    (toy.site / "dependencies.pth").unlink()
    for name in ("wrapt", "packaging") if damage == "broken" else ():
        write(toy.site / f"{name}.py", "raise RuntimeError('broken')")
    toy.toylib(ops=OPS + "size = len")
    toy.patch("toylib.needs_wrapt", FIX.replace('"scale"', '"size"'))
    done = toy.run(f"{SHOW}; print(toylib.ops.size is len)")
    assert done.stdout.split() == [PATCHED, "True"]
    (warning,) = done.stderr.splitlines()
    assert "toylib.needs_wrapt" in warning
    assert toy.json("status")["active"]


@pytest.mark.parametrize(
    "gone",
    [
        "_base/importer.py",
        "_runtime/loader.py",
        "_runtime/engine.py",
        "_patch/patch.py",
        "__init__.py",
        "",
    ],
)
def test_a_half_removed_install(toy, gone):
    (toy.site / "dependencies.pth").unlink()  # It leads to another copy of autopatch.
    path = toy.site / "autopatch" / gone
    path.unlink() if gone else shutil.rmtree(path)
    done = toy.run(f"{SHOW}; import importlib; importlib.reload(toylib)", "-W", "error")
    assert done.stdout.strip() == UNPATCHED
    if gone.strip("_") not in ("", "init__.py"):
        (line,) = done.stderr.splitlines()
        assert "Reinstall" in line


@pytest.mark.parametrize(
    "closing", ["sys.stderr.close()", "sys.stderr = None", "os.close(2)", "del sys.stderr"]
)
def test_stderr_is_closed(toy, closing):
    toy.patch("toylib.bad", BROKEN)
    assert toy.output(f"import os, sys; {closing}; {SHOW}; os._exit(sys.stdout.flush() or 0)",
                      AUTOPATCH_LOG=1) == PATCHED  # fmt: skip


def test_stderr_is_closed_from_the_start(toy):
    toy.patch("toylib.bad", BROKEN)
    command = ["sh", "-c", 'exec "$0" -c "$1" 2>&-', toy.python, SHOW]
    output = subprocess.check_output(command, env=toy.environment(AUTOPATCH_LOG=1), text=True)
    assert output.strip() == PATCHED


@pytest.mark.parametrize(
    "flags",
    ["-W error", "-I", "-E", "-s", "-OO", "-X dev -bb", "-X warn_default_encoding -W error"],
)
def test_interpreter_flags(toy, flags):
    assert toy.output(SHOW, *flags.split()) == PATCHED


def test_importtime_lists_the_library(toy):
    done = toy.run(SHOW, "-X", "importtime")
    assert done.stdout.strip() == PATCHED and done.stderr.rstrip().endswith("| toylib")


def test_a_deleted_working_directory(toy):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" -c "$1"'
    environment = toy.environment(AUTOPATCH_PATH="relative")
    for version in ("1.0", None):
        toy.toylib(version)
        done = subprocess.run(
            ["sh", "-c", script, toy.python, SHOW],
            env=environment,
            cwd=toy.cwd,
            capture_output=True,
        )
        assert (done.stdout.decode().strip(), done.stderr) == (PATCHED if version else "-1", b"")


def test_an_ascii_locale_and_paths_with_spaces_and_accents(unpacked_wheel, tmp_path):
    box = Sandbox(tmp_path / "un répertoire", unpacked_wheel)
    box.toylib()
    box.patch(body=FIX + "# café", into=box.folder / "mes données")
    box.patch("toylib.bad", "raise ValueError('déjà')")
    variables = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0, "AUTOPATCH_LOG": 1}
    variables["AUTOPATCH_PATH"] = box.folder / "mes données"
    assert box.run(SHOW, **variables).stdout.strip() == PATCHED
    assert "toylib.bad" in box.cli("status", exits=1, **variables).stdout
    assert "fixed" in box.cli("verify", "toylib.fix", **variables).stdout


@pytest.mark.parametrize("damage", ["doubled", "empty", "binary", "bad url"])
def test_corrupt_or_doubled_metadata(toy, damage):
    metadata = toy.site / "toylib-1.0.dist-info"
    if damage == "doubled":
        toy.library("toylib", "2.0", {})
    elif damage == "empty":
        (metadata / "METADATA").unlink()
    else:
        toy.toylib(None, into=toy.cwd)
        name = "METADATA" if damage == "binary" else "direct_url.json"
        (metadata / name).write_bytes(b"\xff\x00[" if damage == "binary" else b"[1]")
    assert toy.output(SHOW, "-W", "error") == (PATCHED if damage == "empty" else UNPATCHED)
    assert toy.state() == ("applied" if damage == "empty" else "untested")


def test_the_programs_own_files_shadow_nothing_that_the_engine_needs(toy):
    for name in ("autopatch", "patches", "patch", "helper", "wrapt", "packaging"):
        write(toy.cwd / f"{name}.py", "raise SystemExit('shadowed')")
    assert toy.output(SHOW) == PATCHED


SLOW = "import time\ntime.sleep(0.2)\n" + FIX.replace(
    "    @patch", "    time.sleep(0.1)\n    @patch"
)


def test_64_threads_import_one_library(box):
    box.toylib(__init__="")
    box.patch(body=SLOW.replace("return original", "return 100 + original"))
    code = """
        import importlib, sys, threading, time
        sys.setswitchinterval(1e-5)
        barrier, results = threading.Barrier(64), []
        def work(index):
            barrier.wait()
            time.sleep(index % 8 * 0.04)
            results.append(importlib.import_module("toylib.ops").scale(-1))
        threads = [threading.Thread(target=work, args=(index,)) for index in range(64)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        print(len(results), set(results))
    """
    assert box.output(code) == "64 {98}"


@pytest.mark.parametrize("stage", ["file", "hook"])
def test_a_fork_while_another_thread_is_patching(toy, stage):
    toy.library("slowlib", "1.0", {"slowlib.py": ""})
    pause = "__import__('__main__').pause()"
    hook = f"patch.after('slowlib')(lambda module: {pause})"
    toy.patch("slowlib.fix", pause if stage == "file" else hook)
    code = f"""
        import os, signal, threading
        reached, resume = threading.Event(), threading.Event()
        def pause():
            reached.set(), resume.wait()
        thread = threading.Thread(target=__import__, args=("slowlib",))
        thread.start(), reached.wait()
        if os.fork() == 0:
            signal.alarm(60)
            {SHOW}
            raise SystemExit
        print(os.wait()[1])
        resume.set(), thread.join()
    """
    assert toy.output(code, "-W", "ignore").split() == [PATCHED, "0"]


def test_a_fork_inside_a_patched_import(toy):
    toy.toylib(ops=f"import os\nif os.fork(): os.wait()\n{OPS}")
    assert toy.output(SHOW).split() == [PATCHED, PATCHED]


@pytest.mark.slow
def test_200_processes_start_at_once_on_a_cold_cache(toy):
    for cache in toy.site.rglob("__pycache__"):
        shutil.rmtree(cache)
    gate, opener = os.pipe()
    processes = [
        subprocess.Popen(
            ["sh", "-c", 'read line; exec "$0" -c "$1"', toy.python, SHOW],
            env=toy.environment(PYTHONDONTWRITEBYTECODE=""),
            stdin=gate,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for _ in range(200)
    ]
    os.close(gate), os.close(opener)
    assert {process.communicate()[0].strip() for process in processes} == {PATCHED}


def test_an_import_during_interpreter_shutdown(toy):
    assert toy.output(f"import atexit; atexit.register(exec, {SHOW!r}, {{}})") == PATCHED


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("parent", ["import toylib", ""])
def test_multiprocessing_workers(toy, method, parent):
    script = f"""
        import multiprocessing
        {parent}
        def work(x):
            import autopatch, toylib
            return toylib.scale(x), autopatch.digest()
        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                print(pool.apply(work, (-1,)) == work(-1), work(-1)[0])
                import toylib
                print(pool.apply(toylib.scale, (-1,)))
    """
    assert toy.call(write(toy.cwd / "job.py", script)).stdout.split() == ["True", PATCHED, PATCHED]
