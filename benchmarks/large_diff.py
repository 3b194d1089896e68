"""How the time of `autopatch add` and of a cold import grows with the size of a diff.

    python benchmarks/large_diff.py

It gives CPU seconds for a module with 1,111 changed functions and for one twice as large: on the
file that the diff was made for, and on one that has drifted. Then it gives the time and the memory
with which input past the limits is refused. Exits 1 if anything but the larger module takes 2 s,
if doubling the size triples a time, or if a refusal takes 200 MB or more than one line.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HUNKS = 1111
HEADER = "--- a/toy/__init__.py\n+++ b/toy/__init__.py\n@@ -0,0 +1 @@\n"
OVERSIZED = {
    "a name of 200,000 spaces": "--- a\n+++ b" + " " * 200_000 + "x\n",
    "50,000 files": "".join(HEADER.replace("toy", f"d{n}") + "+x\n" for n in range(50_000)),
    "5,000 unknown folders": "".join(HEADER.replace("toy", f"d{n}") + "+x\n" for n in range(5000)),
    "7 MiB of newlines": "\n" * (7 << 20),
    "7 MiB of short lines": "abc\n" * (7 << 18),
    "100,000 unary minus signs": f"{HEADER}+{'-' * 100_000}1\n",
    "5,000 nested lambdas": f"{HEADER}+{'lambda: ' * 5000}1\n",
    "a file 3,000 folders deep": f"--- /dev/null\n+++ b/toy/{'a/' * 3000}b.py\n@@ -0,0 +1 @@\n+x\n",
}
# Each is a text and how often it is repeated. A child starts with the memory of this process.
OVERSIZED_PINS = {
    "a requirement with 500,000 spaces": ("torch" + " " * 500_000 + "x", 1),
    "a requirement of 100 MiB": ("a" * (1 << 20), 100),
}


def module(count: int, value: int) -> str:
    body = (
        "    a = x + {0}\n    b = a * 2\n    c = b - 1\n    d = c + {1}\n    e = d\n    return e\n"
    )
    return "".join(f"def f{n}(x):\n{body.format(n, value)}\n\n" for n in range(count))


def run(folder: Path, *arguments: str) -> tuple[float, float, int, list[str]]:
    """CPU seconds, megabytes, the exit status and the lines of stderr."""
    paths = {"PYTHONPATH": "site", "AUTOPATCH_PATH": "patches", "AUTOPATCH_CACHE_DIR": "cache"}
    variables = os.environ | {name: str(folder / path) for name, path in paths.items()}
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=variables,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return seconds, usage.ru_maxrss / 1024, process.returncode >> 8, errors.readlines()


def timings(folder: Path, count: int, drift: str) -> list[float]:
    for side, text in (
        ("a", module(count, 1)),
        ("b", module(count, 2)),
        ("site", drift + module(count, 1)),
    ):
        (folder / side / "toy").mkdir(parents=True)
        (folder / side / "toy/__init__.py").write_text(text)
    command = ["git", "diff", "--no-index", "--no-prefix", "--output=fix.diff", "a", "b"]
    subprocess.run(command, cwd=folder, check=False)
    runs = [
        run(folder, "-m", "autopatch", "add", "fix.diff", "--into", "patches"),
        run(folder, "-c", "import toy; assert toy.f7(0) == 15"),
    ]
    if errors := [lines for _, _, status, lines in runs if status]:
        sys.exit("".join(errors[0]))
    return [each[0] for each in runs]


def is_slow_refusal(name: str, folder: Path, *command: str) -> bool:
    seconds, megabytes, status, lines = run(folder, "-m", "autopatch", *command)
    print(
        f"{name}: {seconds:.2f} s, {megabytes:.0f} MB, exit {status}: {''.join(lines)[:90].strip()}"
    )
    return seconds > 2 or megabytes > 200 or (status, len(lines)) != (2, 1)


def main() -> int:
    problems = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, drift in (("its own file", ""), ("a drifted file", "import os\n")):
            small, large = (
                timings(Path(scratch, f"{name}{n}"), n, drift) for n in (HUNKS, 2 * HUNKS)
            )
            for step, one, two in zip(("add", "cold import"), small, large, strict=True):
                print(
                    f"{step}, {name}: {one:.2f} s; twice the size takes {two / one:.1f} times that"
                )
                problems += one > 2 or two > 3 * one
        folder = Path(scratch, "refusals")
        (folder / "site/toy").mkdir(parents=True)
        (folder / "site/toy/__init__.py").touch()
        for name, text in OVERSIZED.items():
            (folder / "big.diff").write_text(text)
            problems += is_slow_refusal(name, folder, "add", "big.diff", "--into", "patches")
        for name, (text, count) in OVERSIZED_PINS.items():
            with (folder / "requirements.txt").open("w") as file:
                file.writelines([text] * count)
            problems += is_slow_refusal(name, folder, "check", "requirements.txt")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
