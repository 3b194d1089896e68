"""Imports go one way: a file imports from its own folder and from rows below it."""

import ast
import graphlib

import pytest
from sandbox import ROOT

import autopatch

ROWS = [
    {"_cli", "_api", "_pytest_plugin", "_patch_files", "__main__"},
    {"_authoring"},
    {"_impact"},
    {"_inspect", "_audit"},
    {"_runtime"},
    {"_select"},
    {"_catalogue"},
    {"_patch"},
    {"_edit"},
    {"embed", "pack", "reproducer"},
    {"elf"},
    {"_base"},
    {"__init__"},
]
RANK = {name: rank for rank, row in enumerate(ROWS) for name in row}
PACKAGE = ROOT / "autopatch"
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
}


def imports_of(name):
    """Our modules that this one imports at run time, in functions too."""
    tree = ast.parse(MODULES[name].read_bytes())
    for node in ast.walk(tree) if not name.startswith("_patch.") else ():  # There types count too.
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            node.body = []
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*name.split(".")[: -node.level], *filter(None, [node.module])]
            for alias in node.names:
                candidates = [[*base, alias.name], base, [*base, "__init__"]]
                found.add(next(each for each in map(".".join, candidates) if each in MODULES))
    return found


@pytest.mark.parametrize("name", MODULES)
def test_no_file_imports_from_above_or_from_beside(name):
    own = name.partition(".")[0]
    for other in {each.partition(".")[0] for each in imports_of(name)} - {own}:
        assert RANK[other] > RANK[own] or own == "__main__", other
        assert own not in ("embed", "pack") or other in ("_base", "elf")


def test_there_is_no_cycle():
    assert len(
        list(graphlib.TopologicalSorter({n: imports_of(n) for n in MODULES}).static_order())
    ) == len(MODULES)


def test_built_in_patches_import_only_public_names():
    public = {*autopatch.__all__, "elf", "embed", "pack", "reproducer"}
    used = set()
    for path in (ROOT / "patches").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                used.update(f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Attribute):
                used.add(ast.unparse(node))
            elif isinstance(node, ast.Import):
                used.update(alias.name for alias in node.names)
    ours = [name.split(".")[1:] for name in used if name.startswith("autopatch.")]
    assert ours
    assert [name for name in ours if name[0] not in public or name[-1][0] == "_"] == []
    assert [name for name in ours if any(part[0] == "_" for part in name)] == []
