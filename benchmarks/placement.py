"""How many of Django's backports `autopatch add` reproduces from the newer branch's diff.

    python benchmarks/placement.py final_backportbench.jsonl WHEELS [--verbose]

The cases are BackportBench's (github.com/BackportBench/BackportBench, `eval/`). WHEELS is a folder
outside the project, into which pip downloads the release of each backport and the one before it.
The diff goes through the code of `add` onto the earlier release. The result is

    same       if every function, class body and module body that it changes has the statements of
               the later release,
    misplaced  if it changes one that the maintainers left alone, and
    differs    otherwise: it is in the right places, but the maintainers also rewrote the fix.

Exits 1 below 65 the same, or if one is misplaced.
"""

from __future__ import annotations

import ast
import collections
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from importlib.machinery import PathFinder
from pathlib import Path

from packaging.version import Version

from autopatch._authoring import adding, names, target
from autopatch._authoring.stack import Stack
from autopatch._base.report import UsageError
from autopatch._edit import received
from autopatch._edit.source import DEFINITIONS, definitions_in, parse
from autopatch._select.installed import Copy

LEAST = 65


def wheel(version: str, folder: Path) -> zipfile.ZipFile | None:
    pattern, tried = f"[dD]jango-{version}-*.whl", folder / f"{version}.tried"
    if not (any(folder.glob(pattern)) or tried.exists()):
        options = [
            "--no-deps",
            "--only-binary=:all:",
            "--ignore-requires-python",
            "-d",
            str(folder),
        ]
        command = [sys.executable, "-m", "pip", "download", *options, f"django=={version}"]
        subprocess.run(command, capture_output=True, check=False)
        tried.touch()
    return next(map(zipfile.ZipFile, folder.glob(pattern)), None)


def units(text: str) -> dict[str, list[str]]:
    """The statements of each function. Those of a class or a module count singly, in any order."""
    tree, found = parse(text), collections.defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, (*DEFINITIONS, ast.Module)) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    for name, node in [("", tree), *definitions_in(tree)]:
        if isinstance(node, (ast.Module, ast.ClassDef)):
            for each in node.body:
                if not isinstance(each, (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Pass)):
                    subject = ast.unparse(getattr(each, "targets", [each])[0])[:40]
                    found[f"{name}: {subject}"].append(ast.dump(each))
        else:
            found[name].append(ast.dump(node))
    return found


def judge(
    diff: str, before: zipfile.ZipFile, after: zipfile.ZipFile, scratch: str
) -> tuple[str, str]:
    before.extractall(scratch, [name for name in before.namelist() if name.endswith(".py")])
    spec = PathFinder.find_spec("django", [scratch])
    assert spec
    django = target.Target("django", Copy(spec), "django")
    try:
        files, _ = target.sort_out(received.read(diff.encode()).files, django)
        draft, _ = adding.check(
            adding.Incoming("it", django, files, [], "", []), Stack(django, None)
        )
    except UsageError as error:
        return "refused", error.args[0]
    finally:
        names.texts_under.cache_clear()
    verdicts = {}
    for name, source in draft.changed.items():
        texts = [
            each.read(name).decode() if name in each.namelist() else "" for each in (before, after)
        ]
        old, theirs, ours = map(units, [*texts, source.text if source else ""])
        for unit in {*old, *ours}:
            if old[unit] != ours[unit] != theirs[unit]:
                is_untouched = old[unit] and old[unit] == theirs[unit]
                verdicts["misplaced" if is_untouched else "differs"] = f"{name} {unit}"
    return max(verdicts.items(), default=("same", ""))


def main() -> int:
    cases, wheels = Path(sys.argv[1]), Path(sys.argv[2])
    counts: collections.Counter[str] = collections.Counter()
    for case in map(json.loads, cases.read_text(encoding="utf-8").splitlines()):
        if case["repo"] != "django":
            continue
        version = Version(case["target_tag"])
        previous = f"{version.major}.{version.minor}" + f".{version.micro - 1}" * (
            version.micro > 1
        )
        # The backport to 1.9 first shipped in 1.9rc2, and 1.9rc1 has no wheel.
        pair = ("1.9b1", "1.9rc2") if str(version) == "1.9" else (previous, str(version))
        before, after = (wheel(each, wheels) for each in pair)
        diff = re.search(r"<patch>\n(.*?)</patch>", case["hints"], re.DOTALL)
        if before and after and diff:
            with tempfile.TemporaryDirectory() as scratch:
                verdict, detail = judge(diff[1], before, after, scratch)
            counts[verdict] += 1
            if verdict != "same" and "--verbose" in sys.argv:
                print(verdict, case["instance_id"], f"({case['content change type']})", detail)
    print(
        f"Of {counts.total()}:", ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common())
    )
    return int(counts["same"] < LEAST or bool(counts["misplaced"]))


if __name__ == "__main__":
    sys.exit(main())
