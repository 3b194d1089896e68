"""A later test may use a short public name for something that the release has under another."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from ..names import bindings_of, tree_or_empty

Read = Callable[[str], str]  # the text of a file of the package, or nothing


def with_the_releases_names(text: str, library: str, installed: Read, parent: Read) -> str:
    """`parent` is the tree before the commit, so that a name which the commit adds stays new."""
    top = f"{library}/__init__.py"
    ours, theirs = (bindings_of(tree_or_empty(read(top)), top) for read in (installed, parent))
    homes = {}
    for public in set(re.findall(rf"\b{library}\.(\w+)", text)) - ours.keys():
        if isinstance(path := theirs.get(public), str):
            module, _, name = path.rpartition(".")
            file = f"{module.replace('.', '/')}.py"
            known = bindings_of(tree_or_empty(installed(file)), file)
            if names := [each for each in (name, *_synonyms(name, parent(file))) if each in known]:
                homes[public] = f"__import__({module!r}, fromlist=['_'])", names[0]
    if not homes:
        return text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Attribute)
            and getattr(node.value, "id", "") == library
            and node.attr in homes
        ):
            home, node.attr = homes[node.attr]
            node.value = ast.parse(home, mode="eval").body
    return ast.unparse(tree)


def _synonyms(name: str, text: str) -> list[str]:
    pairs = [
        {ast.unparse(node.targets[0]), node.value.id}
        for node in tree_or_empty(text).body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Name)
    ]
    return [other for pair in pairs if name in pair for other in pair - {name}]
