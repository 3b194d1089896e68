"""What an edit of jax/_src/lax/lax.py costs, beside loading that module from its own `.pyc`.

    python benchmarks/edit.py

Run it where jax and autopatch are installed. It compares the CPU time that the import system needs
to get from the module's name to its first line, in fresh processes that take turns. Exits 1 if a
warm edit costs more than 15 ms, or if a function that it does not touch has other code.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 9
MOST_MS = 15
PATCH = """
from autopatch import Patch
patch = Patch(kind="crash", affects=">=0")
patch.edit("jax._src.lax.lax", "neg_p.bind(x)", "neg_p.bind((x))", within="neg")
"""
PROGRAM = """
import hashlib, json, sys, time
marks = {}
def note(event, arguments):
    if event == "import" and arguments[0] == "jax._src.lax.lax":
        marks.setdefault("found", time.process_time())
    elif event == "exec" and getattr(arguments[0], "co_filename", "").endswith("_src/lax/lax.py"):
        marks.setdefault("runs", time.process_time())
class Finder:
    def find_spec(self, name, *rest):
        note("import", [name])
sys.meta_path.insert(0, Finder())
sys.addaudithook(note)
from jax._src.lax import lax
import inspect
code = hashlib.sha256(lax.neg.__code__.co_code + lax.sign.__code__.co_code).hexdigest()
print(json.dumps([marks["runs"] - marks["found"], code, "((x))" in inspect.getsource(lax.neg)]))
"""


def main() -> int:
    import autopatch

    others = ",".join(row["id"] for row in autopatch.status())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "patches/jax/edit").mkdir(parents=True)
        Path(folder, "patches/jax/edit/patch.py").write_text(PATCH)

        def run(is_edited: bool) -> tuple[float, str]:
            variables = {"AUTOPATCH_CACHE_DIR": f"{folder}/cache", "AUTOPATCH_DISABLE": others}
            variables["AUTOPATCH_PATH"] = f"{folder}/patches" * is_edited
            output = subprocess.check_output(
                [sys.executable, "-c", PROGRAM], env=os.environ | variables
            )
            seconds, code, was_edited = json.loads(output)
            if was_edited != is_edited:
                sys.exit("the edit is not in force")
            return seconds * 1e3, code

        run(False)
        cold, _ = run(True)
        pairs = [(run(False), run(True)) for _ in range(RUNS)]
    (own, own_code), (warm, warm_code) = (min(each) for each in zip(*pairs, strict=True))
    print(
        f"its own .pyc {own:.1f} ms; edited, warm {warm:.1f} ms ({warm / own:.1f} times);"
        f" cold {cold:.0f} ms"
    )
    print(f"the bytecode of the calls is {'the same' if own_code == warm_code else 'different'}")
    return int(warm - own > MOST_MS or own_code != warm_code)


if __name__ == "__main__":
    sys.exit(main())
