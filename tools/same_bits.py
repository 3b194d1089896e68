"""python -m tools.same_bits LIBRARY [PATCH ...]: healthy inputs give the same bits off and on.

Each `tests/healthy/<library>/<patch name>.py` has a `results()` that yields `(label, value)` for
seeded inputs which the bug does not touch. A value is an array, a tensor, bytes, a string, a number
or None, or a list, tuple or dict of these. On a release that lacks what it calls, a file yields
nothing. The files run with the interpreter that runs this command: all in one process with their
patches disabled, and all in another with them enabled. Patches that have no such file are in force
both times, since some libraries do not run without them.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import autopatch

from .matrix.environments import ROOT, environments

HEALTHY = ROOT / "tests/healthy"

# By "patch name: label", the fingerprint of a value.
Fingerprints = dict[str, str]


class RunError(Exception):
    pass


@dataclass(frozen=True)
class Comparison:
    compared: int
    differences: list[str]


def healthy_files(library: str) -> list[Path]:
    """Files that are not named after a patch are helpers, which the others can import."""
    files = sorted((HEALTHY / library).glob("*.py"))
    return [path for path in files if (ROOT / "patches" / library / path.stem).is_dir()]


def fingerprint(value: Any) -> str:
    """Equal only for values of one type, shape and bit pattern."""
    if isinstance(value, dict):
        return fingerprint(list(value.items()))
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(fingerprint, value))}]"
    if isinstance(value, bytes):
        return f"bytes {_digest(value)}"
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        weak = " weak" if getattr(value, "weak_type", False) else ""
        return f"{value.dtype}{list(value.shape)}{weak} {_digest(_elements(value))}"
    if value is None or isinstance(value, (str, int, float, complex)):
        text = repr(value)
        return text if len(text) < 80 else f"text {_digest(text.encode())}"
    raise TypeError(f"cannot compare the bits of a {type(value).__name__}")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _elements(array: Any) -> bytes:
    if hasattr(array, "detach"):  # A torch tensor. NumPy may be missing, and has no bfloat16.
        torch = sys.modules["torch"]
        dense = torch.empty(array.shape, dtype=array.dtype).copy_(array.detach())
        return bytes(dense.reshape(-1).view(torch.uint8).tolist())
    return bytes(array.tobytes())


def collect(library: str, files: Sequence[Path]) -> Fingerprints:
    """Run the files in this process."""
    sys.path[:0] = [str(HEALTHY / library), str(ROOT / "patches" / library)]
    exec(environments(library)[0].prelude, {})
    found = {}
    for path in files:
        for label, value in runpy.run_path(str(path))["results"]():
            name = f"{path.stem}: {label}"
            if name in found:
                raise RunError(f"two values are labelled {name}")
            found[name] = fingerprint(value)
    for row in autopatch.status():
        if row["state"] == "failed" and row["id"].startswith(f"{library}."):
            raise RunError(f"{row['id']} is not in force: {row['reason']}")
    return found


def _collect_in_a_fresh_process(library: str, names: list[str], switch: str) -> Fingerprints:
    variables = {key: text for key, text in os.environ.items() if not key.startswith("AUTOPATCH_")}
    variables[switch] = ",".join(f"{library}.{name}" for name in names)
    variables["PYTHONHASHSEED"] = "0"
    with tempfile.NamedTemporaryFile("r") as output:
        command = [sys.executable, "-m", "tools.same_bits", library, *names, "--into", output.name]
        done = subprocess.run(
            command, env=variables, cwd=ROOT, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RunError(f"the run with {switch} failed:\n{done.stderr[-4000:]}")
        found: Fingerprints = json.load(output)
    return found


def differences(off: Fingerprints, on: Fingerprints) -> list[str]:
    return [
        f"{name}: {off.get(name, 'missing')} off, {on.get(name, 'missing')} on"
        for name in off | on
        if off.get(name) != on.get(name)
    ]


def compare(library: str, names: Sequence[str] = ()) -> Comparison:
    chosen = list(names) or [path.stem for path in healthy_files(library)]
    off = _collect_in_a_fresh_process(library, chosen, "AUTOPATCH_DISABLE")
    on = _collect_in_a_fresh_process(library, chosen, "AUTOPATCH_ENABLE")
    return Comparison(len(off), differences(off, on))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.same_bits", description=__doc__)
    parser.add_argument("library")
    parser.add_argument("patches", nargs="*", metavar="PATCH", help="default: all that have a file")
    parser.add_argument("--into", type=Path, help="run once, here, and write the values as JSON")
    options = parser.parse_args()
    files = {path.stem: path for path in healthy_files(options.library)}
    names = options.patches or list(files)
    if not names or set(names) - set(files):
        missing = ", ".join(set(names) - set(files)) or options.library
        parser.error(f"there is no file in tests/healthy for {missing}")
    if options.into:
        found = collect(options.library, [files[name] for name in names])
        options.into.write_text(json.dumps(found), encoding="utf-8")
        return 0
    try:
        comparison = compare(options.library, names)
    except RunError as error:
        print(error, file=sys.stderr)
        return 2
    for difference in comparison.differences:
        print(difference)
    print(f"{comparison.compared} values compared, {len(comparison.differences)} differ")
    return 0 if comparison.compared and not comparison.differences else 1


if __name__ == "__main__":
    sys.exit(main())
