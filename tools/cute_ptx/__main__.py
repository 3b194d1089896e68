"""python -m tools.cute_ptx FOLDER [EXAMPLE ...]: the PTX of NVIDIA's examples, patches off and on.

FOLDER is `examples/python/CuTeDSL` in a checkout of NVIDIA/cutlass at the tag of the installed
release. Each example runs with its default arguments up to its first `cute.compile`, with the
interpreter that runs this command, which needs the DSL and torch but no GPU. The first run has
autopatch disabled. The second has every default patch, and those in `--enable`.
"""

from __future__ import annotations

import argparse
import collections
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ..matrix.environments import ROOT

TIME_LIMIT = 900
# By the start of a folder's name. The first that matches decides.
TARGETS = {"ampere": "sm_80", "blackwell_geforce": "sm_120a", "blackwell": "sm_100a"}


class NotCompiled(Exception):
    pass


def target_of(example: Path) -> str:
    matches = (arch for name, arch in TARGETS.items() if name in example.parts)
    return next(matches, "sm_90a")


def ptx_of(folder: Path, example: Path, **switches: str) -> str:
    variables = {key: text for key, text in os.environ.items() if not key.startswith("AUTOPATCH_")}
    paths = [str(ROOT / "patches/cutlass"), variables.get("PYTHONPATH")]
    with tempfile.TemporaryDirectory() as dump:
        variables |= switches | {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "PYTHONHASHSEED": "0",
            "CUTE_DSL_KEEP_PTX": "1",
            "CUTE_DSL_DUMP_DIR": dump,
        }
        script = Path(__file__).with_name("without_gpu.py")
        try:
            done = subprocess.run(
                [sys.executable, script, target_of(example), folder / example],
                env=variables,
                cwd=dump,
                capture_output=True,
                text=True,
                check=False,
                timeout=TIME_LIMIT,
            )
        except subprocess.TimeoutExpired:
            raise NotCompiled("timed out") from None
        ptx = "".join(path.read_text() for path in sorted(Path(dump).glob("*.ptx")))
    if done.returncode or ".entry" not in ptx:
        raise NotCompiled((done.stderr.strip().splitlines() or ["it compiled no kernel"])[-1][:200])
    # A kernel's name can hold the address of a Python object.
    return re.sub(r"object_at_\w*?0x[0-9a-f]+", "object", ptx)


def compare(folder: Path, example: Path, enable: str) -> tuple[str, str]:
    """The verdict, and its details."""
    try:
        off = ptx_of(folder, example, AUTOPATCH_DISABLE="1")
    except NotCompiled as reason:
        return "not compiled unpatched", str(reason)
    try:
        on = ptx_of(folder, example, AUTOPATCH_ENABLE=enable, AUTOPATCH_STRICT="1")
    except NotCompiled as reason:
        return "broken", str(reason)
    if on == off:
        return "same", f"{len(on.splitlines())} lines"
    diff = difflib.unified_diff(off.splitlines(), on.splitlines(), "off", "on", lineterm="", n=0)
    return "different", "\n" + "\n".join(list(diff)[:20])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.cute_ptx", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("examples", nargs="*", type=Path, help="paths in FOLDER; default: all")
    parser.add_argument("--enable", default="", help="opt-in patches, as for AUTOPATCH_ENABLE")
    options = parser.parse_args()
    folder = options.folder.resolve()
    examples = options.examples or [
        path.relative_to(folder)
        for path in sorted(folder.rglob("*.py"))
        if b"__main__" in path.read_bytes()
    ]
    if not examples or not all((folder / example).is_file() for example in examples):
        parser.error(f"{folder} does not hold these examples")
    counts: collections.Counter[str] = collections.Counter()
    for example in examples:
        verdict, detail = compare(folder, example, options.enable)
        counts[verdict] += 1
        print(f"{example}: {verdict}: {detail}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())))
    return 0 if counts["same"] and not (counts["different"] or counts["broken"]) else 1


if __name__ == "__main__":
    sys.exit(main())
