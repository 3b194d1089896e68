"""`autopatch check` on locks of 5,000 and 50,000 packages, beside the TOML parser alone.

    python benchmarks/check.py

The command is timed whole, with the interpreter's start and the built-in catalogue. The parser is
timed in a process of its own, around `loads` alone. Each package has WHEELS files with hashes.
"""

from __future__ import annotations

import hashlib
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROUNDS = 3
WHEELS = 3
PARSER = """
import sys, time
toml = __import__("tomllib" if sys.version_info >= (3, 15) else "tomli")
text = open(sys.argv[1], encoding="utf-8").read()
start = time.process_time()
toml.loads(text)
print(time.process_time() - start)
"""


def packages(count: int) -> Iterator[tuple[str, str, list[str]]]:
    """Names, versions and hashes. The last package has known bugs."""
    for number in range(count):
        name, version = f"package-{number}", f"1.{number}.0"
        if number == count - 1:
            name, version = "jax", "0.7.2"
        digests = [hashlib.sha256(f"{name}{n}".encode()).hexdigest() for n in range(WHEELS)]
        yield name, version, digests


def uv_lock(count: int) -> Iterator[str]:
    yield 'version = 1\nrequires-python = ">=3.10"\n'
    for name, version, digests in packages(count):
        yield f'\n[[package]]\nname = "{name}"\nversion = "{version}"\n'
        yield 'source = { registry = "https://example.org/simple" }\nwheels = [\n'
        for digest in digests:
            url = f"https://example.org/{digest}/{name}-{version}-py3-none-any.whl"
            yield f'    {{ url = "{url}", hash = "sha256:{digest}", size = 12345 }},\n'
        yield "]\n"


def requirements(count: int) -> Iterator[str]:
    for name, version, digests in packages(count):
        yield f"{name}=={version} ; python_version >= '3.10'"
        yield from (f" \\\n    --hash=sha256:{digest}" for digest in digests)
        yield "\n    # via project\n"


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_check(path: Path) -> float:
    start = children_cpu_seconds()
    done = subprocess.run(
        [sys.executable, "-m", "autopatch", "check", str(path), "--json"], stdout=subprocess.PIPE
    )
    elapsed = children_cpu_seconds() - start
    if not json.loads(done.stdout)["findings"]:
        sys.exit(f"check missed the last package of {path.name}")
    return elapsed


def time_parser(path: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PARSER, path]))


def main() -> None:
    print(f"CPU time, best of {ROUNDS}")
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in (("uv.lock", uv_lock), ("requirements.txt", requirements)):
            path = Path(folder, name)
            previous = None
            for count in (1, 5_000, 50_000):
                path.write_text("".join(lines(count)), encoding="utf-8")
                seconds = min(time_check(path) for _ in range(ROUNDS))
                report = f"{name:<17}{count:>6} packages {path.stat().st_size / 1e6:5.1f} MB"
                report += f" {seconds:6.2f} s"
                if name == "uv.lock" and count > 1:
                    parser = min(time_parser(path) for _ in range(ROUNDS))
                    report += f", {seconds / parser:.2f}x the parser's {parser:.2f} s"
                if previous and count == 50_000:
                    report += f", {seconds / previous:.1f}x the time for a tenth"
                print(report, flush=True)
                previous = seconds


if __name__ == "__main__":
    main()
