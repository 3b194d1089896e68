"""What the import hook costs, beside its peers, in instructions counted by valgrind.

    python benchmarks/hook.py [start-up] [peers] [call] [catalogue] [jax] [cutlass] [torch]
                              [transformers]

Needs valgrind and uv. Each subject gets a venv of the interpreter that runs this script, and is
compared with the same venv without the subject's `.pth` file. Exits 1 if a budget is exceeded.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
UV = shutil.which("uv", path=os.path.dirname(sys.executable)) or "uv"
IMPORTS = 500
CALLS = 10_000
UNSELECTED = 650

IDLE_FINDER = """
import sys
class Finder:
    def find_spec(self, name, path=None, target=None):
        return None
sys.meta_path.insert(0, Finder())
"""
WRAPT_HOOK = "import wrapt; wrapt.register_post_import_hook(lambda module: None, 'jax')"
DDTRACE_HOOK = """
from ddtrace.internal.module import ModuleWatchdog
if not ModuleWatchdog.is_installed():
    ModuleWatchdog.install()
ModuleWatchdog.register_module_hook("jax", lambda module: None)
"""
# By name: what to install, and the module that a .pth file of ours imports to start it.
PEERS = {
    "an empty module (the floor)": ([], ""),
    "a finder that does nothing": ([], IDLE_FINDER),
    "wrapt's post-import hooks": (["wrapt"], WRAPT_HOOK),
    # Its own .pth file is written by a setup.py command that wheels skip.
    "autowrapt": (["autowrapt", "setuptools<81"], "import autowrapt; autowrapt.init()"),
    "ddtrace's module watchdog": (["ddtrace"], DDTRACE_HOOK),
}
LIBRARIES = {
    # A later ml-dtypes takes a second to import, which would flatter the share.
    "jax": ["jax==0.7.2", "ml-dtypes==0.5.3"],
    "cutlass": ["nvidia-cutlass-dsl==4.4.2"],
    "torch": ["torch==2.13.0", "numpy"],
    "transformers": ["transformers==4.53.3", "accelerate==1.10.1", "torch==2.13.0", "numpy"],
}
# A lazy library loads most of its code, and of its patches, after its own import.
LATER_IMPORTS = {"transformers": ["from transformers import Trainer"]}
VARIABLES = {
    "PATH": os.environ["PATH"],
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",  # Its idle threads spin, and would be counted.
    "AUTOWRAPT_BOOTSTRAP": "nothing",
    "DD_INSTRUMENTATION_TELEMETRY_ENABLED": "false",
    "DD_REMOTE_CONFIGURATION_ENABLED": "false",
    "DD_CRASHTRACKING_ENABLED": "false",
    "DD_TRACE_ENABLED": "false",
}
TOY_PATCH = """
from autopatch import Patch
patch = Patch(kind="crash", affects=">=1")
@patch.after("library")
def fix(module): pass
"""
over_budget: list[str] = []


class Venv:
    def __init__(self, scratch: Path, install: list[str], starter: str | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.python = str(self.folder / "bin/python")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.folder], check=True)
        if install:
            subprocess.run([UV, "-q", "pip", "install", "-p", self.python, *install], check=True)
        self.site = next(self.folder.glob("lib/*/site-packages"))
        self.pth = self.site / "autopatch.pth"
        if starter is not None:
            for other in self.site.glob("*.pth"):
                other.unlink()
            (self.site / "subject.py").write_text(starter)
            self.pth = self.site / "subject.pth"
            self.pth.write_text("import subject\n")

    @contextlib.contextmanager
    def without_hook(self) -> Iterator[None]:
        aside = self.pth.rename(self.pth.with_suffix(".off"))
        yield
        aside.rename(self.pth)

    def run(self, code: str, *launcher: str) -> subprocess.CompletedProcess[str]:
        command = [*launcher, self.python, "-c", code]
        variables = VARIABLES | {"AUTOPATCH_CACHE_DIR": str(self.folder / "cache")}
        return subprocess.run(
            command, env=variables, cwd=self.folder, capture_output=True, text=True, check=True
        )

    def instructions(self, code: str) -> int:
        """Of the whole process, with the interpreter's teardown."""
        self.run(code)  # writes the .pyc files
        counter = (
            "valgrind",
            "--tool=cachegrind",
            "--cache-sim=no",
            "--cachegrind-out-file=counts",
        )
        done = self.run(code, *counter)
        return int(re.findall(r"I +refs: +([\d,]+)", done.stderr)[-1].replace(",", ""))

    def footprint(self) -> tuple[int, float]:
        """Modules and resident KiB after start-up."""
        code = "import sys; print(len(sys.modules), open('/proc/self/statm').read().split()[1])"
        runs = [self.run(code).stdout.split() for _ in range(21)]
        pages = statistics.median(int(run[1]) for run in runs)
        return int(runs[0][0]), pages * os.sysconf("SC_PAGESIZE") / 1024


def budget(name: str, value: float, limit: float) -> None:
    if value > limit:
        over_budget.append(f"{name}: {value:g} is over {limit:g}")


def start_up_row(name: str, venv: Venv) -> tuple[int, float, int]:
    for index in range(IMPORTS):
        (venv.folder / f"unwatched{index}.py").touch()
    imports = f"for index in range({IMPORTS}): __import__(f'unwatched{{index}}')"

    def measure() -> tuple[int, float, int, float]:
        start = venv.instructions("pass")
        return start, (venv.instructions(imports) - start) / IMPORTS, *venv.footprint()

    with venv.without_hook():
        bare = measure()
    hooked = measure()
    start, each, modules = hooked[0] - bare[0], hooked[1] - bare[1], hooked[2] - bare[2]
    print(
        f"| {name} | {start / 1e6:+.2f} M ({start / bare[0]:+.1%}) | {each / 1e3:+.2f} k"
        f" | {modules:+} | {hooked[3] - bare[3]:+.0f} KiB |"
    )
    return start, each, modules


START_UP_HEADER = (
    "| subject | start-up | an unwatched import | modules | memory |\n|---|---|---|---|---|"
)


def start_up(scratch: Path, wheel: str) -> None:
    print(START_UP_HEADER)
    venv = Venv(scratch, [wheel])
    start, each, modules = start_up_row("autopatch", venv)
    budget("start-up instructions", start, 1.7e6)
    budget("instructions for an unwatched import", each, 6.6e3)
    budget("start-up modules", modules, 1)

    for index in range(300):
        folder = venv.site / f"autopatch.d/pack/library{index % 10}/patch{index}"
        folder.mkdir(parents=True)
        (folder / "patch.py").write_text(TOY_PATCH)
    larger, _, _ = start_up_row("autopatch, 300 more patches for 10 libraries", venv)
    budget("growth of start-up with 300 patches", larger - start, 0.3e6)


def peers(scratch: Path, wheel: str) -> None:
    print(START_UP_HEADER)
    for name, (install, starter) in PEERS.items():
        start_up_row(name, Venv(scratch, install, starter))


def call(scratch: Path, wheel: str) -> None:
    venv = Venv(scratch, [wheel])
    setup = "import autopatch, inspect, sys\nhere = sys.modules[__name__]\ndef f(x): return x\n"
    ways = {
        "unpatched": "",
        "a pasted monkeypatch": "old = f\ndef f(*args, **kwargs): return old(*args, **kwargs)",
        "`patch.wrap`": (
            "@autopatch.Patch(kind='crash', affects='>=1').wrap(here, 'f')\n"
            "def replacement(original, x): return original(x)"
        ),
        "`patch.wrap`, a guard that is false": (
            "@autopatch.Patch(kind='crash', affects='>=1').wrap(here, 'f', when=lambda x: x < 0)\n"
            "def replacement(original, x): return original(x)"
        ),
    }
    print("| a call of `f(x)` | instructions | Python calls |\n|---|---|---|")
    calls = {}
    for name, patch in ways.items():
        many, none = (
            venv.instructions(f"{setup}{patch}\nfor _ in range({count}): f(1)")
            for count in (CALLS, 0)
        )
        trace = "seen = []\nsys.setprofile(lambda _, event, __: seen.append(event))\nf(1)\n"
        calls[name] = int(venv.run(f"{setup}{patch}\n{trace}print(seen.count('call'))").stdout)
        print(f"| {name} | {(many - none) / CALLS:.0f} | {calls[name]} |")
    budget("calls beyond the patch's own", calls["`patch.wrap`"] - calls["a pasted monkeypatch"], 1)


def catalogue(scratch: Path, wheel: str) -> None:
    """CPU time, since most of it is the kernel's. A file's style must not decide its cost."""
    venv = Venv(scratch, [wheel])
    (venv.site / "library.py").touch()
    (venv.site / "library-0.5.dist-info").mkdir()
    code = "import time; t = time.process_time(); import library; print(time.process_time() - t)"

    def milliseconds(count: int, text: str) -> float:
        for index in range(count):
            folder = venv.site / f"autopatch.d/pack/library/patch{index}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "patch.py").write_text(text.replace(">=1", f">=1.{index}") + "1 / 0")
        return 1e3 * min(float(venv.run(code).stdout) for _ in range(21))

    one = milliseconds(1, TOY_PATCH)
    spread = TOY_PATCH.replace("Patch(", "Patch(  # why\n    ").replace('"', "'")
    for style, text in ("on one line", TOY_PATCH), ("over two lines, with a comment", spread):
        extra = milliseconds(UNSELECTED + 1, text) - one
        print(f"{UNSELECTED} patches that are not selected, {style}: {extra:+.1f} ms")
        budget("ms for patches that are not selected", extra, 25)


def library_import(scratch: Path, wheel: str, library: str) -> None:
    venv = Venv(scratch, [wheel, *LIBRARIES[library]])
    for code in [f"import {library}", *LATER_IMPORTS.get(library, [])]:
        import_cost(venv, library, code)


def import_cost(venv: Venv, library: str, code: str) -> None:
    rows = f"r['state'] in ('applied', 'pending') and r['library'] == {library!r}"
    selected = int(
        venv.run(f"{code}; import autopatch; print(sum({rows} for r in autopatch.status()))").stdout
    )
    with venv.without_hook():
        bare = venv.instructions(code)
    extra = venv.instructions(code) - bare
    print(
        f"{LIBRARIES[library][0]}, `{code}`, {selected} patches: {extra / 1e6:+.1f} M of"
        f" {bare / 1e6:.0f} M, {extra / bare:+.2%}"
    )
    budget(code, extra / bare, 0.02)


def main() -> int:
    others = {"start-up": start_up, "peers": peers, "call": call, "catalogue": catalogue}
    parts = sys.argv[1:] or [*others, *LIBRARIES]
    if not set(parts) <= {*others, *LIBRARIES}:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        subprocess.run([UV, "-q", "build", "--wheel", "-o", scratch, ROOT], check=True)
        wheel = str(next(scratch.glob("*.whl")))
        for part in parts:
            if part in LIBRARIES:
                library_import(scratch, wheel, part)
            else:
                others[part](scratch, wheel)
            print(flush=True)
    for problem in over_budget:
        print(f"over budget: {problem}")
    return 1 if over_budget else 0


if __name__ == "__main__":
    sys.exit(main())
