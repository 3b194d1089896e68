"""What the matrix saw, in `results/<library>.json`, and when a result is out of date."""

from __future__ import annotations

import ast
import fcntl
import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from autopatch._atomic import write_atomically

from .environments import HERE, ROOT

# By environment and patch name: code, off, verdict, selected, and perhaps probe and detail.
Results = dict[str, dict[str, dict[str, Any]]]


def load(library: str) -> Results:
    path = HERE / f"results/{library}.json"
    results: Results = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return results


def save(library: str, environment: str, rows: dict[str, dict[str, Any]]) -> None:
    """Merge with what other runs have stored meanwhile. One result a line, for diffs."""
    folder = os.open(HERE / "results", os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        results = load(library)
        results.setdefault(environment, {}).update(rows)
        names = patch_names(library)
        blocks = [
            f"{json.dumps(name)}: {{\n"
            + ",\n".join(
                f" {json.dumps(patch)}: {json.dumps(row, sort_keys=True)}"
                for patch, row in sorted(results[name].items())
                if patch in names
            )
            + "\n}"
            for name in sorted(results)
        ]
        text = "{\n" + ",\n".join(blocks) + "\n}\n"
        write_atomically(HERE / f"results/{library}.json", text.encode())
    finally:
        os.close(folder)


def patch_names(library: str) -> list[str]:
    return sorted(path.parent.name for path in (ROOT / "patches" / library).glob("*/patch.py"))


def code_hash(library: str, name: str) -> str:
    """Covers a patch, its reproducers and the helpers they import, but not prose or ranges."""
    folder = ROOT / "patches" / library
    files = sorted((folder / name).glob("*.py"))
    code = []
    for path in files:  # The list grows as helpers are found.
        tree = ast.parse(path.read_bytes())
        imports = [
            node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))
        ]
        for word in re.findall(r"\w+", " ".join(map(ast.unparse, imports))):
            helper: Path = folder / f"{word}.py"
            if helper.exists() and helper not in files:
                files.append(helper)
        code.append(_without_prose(tree))
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:10]


def _without_prose(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant("")
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "Patch":
            node.keywords = []
    return ast.unparse(tree)
