"""What a repository's tests import that is not installed, and the command that installs it."""

from __future__ import annotations

import ast
import collections
import functools
import importlib.util
import re
import sys

from ..._base.report import UsageError
from ..._base.versions import normalize
from . import carrying, suites
from .history import History

_MOST_FILES = 120
_DECLARING = re.compile(r"(^|/)(setup\.(py|cfg)|pyproject\.toml)$|requirements.*\.(txt|in)$")
_OTHER_NAMES = {"PIL": "pillow", "sklearn": "scikit-learn", "cv2": "opencv-python"}


def advice(history: History, paths: list[str]) -> str | None:
    """`paths` are the files that the commits change. Raises UsageError if most cannot run."""
    known = set(history.clone.files(history.release))
    common = collections.Counter(
        each for each in paths if each in known and suites.is_test_file(each)
    ).most_common(_MOST_FILES)
    files = [path for path, _ in common] or sorted(filter(suites.is_test_file, known))[:_MOST_FILES]
    local = {
        part.removesuffix(".py")
        for path in known
        if path.endswith(".py")
        for part in path.split("/")
    }
    is_missing = functools.cache(lambda name: not importlib.util.find_spec(name))

    @functools.cache
    def needs_of(path: str) -> tuple[set[str], list[str]]:
        text = history.clone.read(history.release, path)
        helpers = [
            each
            for each in suites.modules_needed(path, text, known, at_the_top=True)
            if not suites.is_the_library(history, each)
        ]
        return {name for name in _imports(text) - local if is_missing(name)}, helpers

    counts = collections.Counter({"pytest": len(files) + 1} if is_missing("pytest") else {})
    for path in files:
        reached = [path]
        for each in reached:
            reached += [
                helper for helper in dict.fromkeys(needs_of(each)[1]) if helper not in reached
            ]
        counts.update({name for each in reached for name in needs_of(each)[0]})
    if not counts:
        return None
    names = [name for name, _ in counts.most_common()]
    if needed := [name for name in names if counts[name] > len(files) / 2]:
        raise UsageError(
            f"most tests of {history.target} need {', '.join(needed)}; {_how(history, names)}"
        )
    return f"Some tests need {', '.join(names)}, and cannot run. For those, {_how(history, names)}"


def _imports(text: str) -> set[str]:
    names: set[str] = set()
    for node in carrying.parse(text).body:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def _how(history: History, names: list[str]) -> str:
    """A package of a guessed name could be anybody's, so only those that the repository names."""
    texts = [
        history.clone.read(history.release, path)
        for path in history.clone.files(history.release)
        if _DECLARING.search(path)
    ]
    declared = {normalize(word) for text in texts for word in re.findall(r"\w[\w.-]*", text)}
    packages, unknown = [], []
    for name in names:
        forms = (_OTHER_NAMES.get(name, name), f"{name}-py", f"py{name}", f"python-{name}")
        found = [each for each in map(normalize, forms) if each in declared | {"pytest"}]
        packages += found[:1]
        unknown += [name] * (not found)
    tool = "python -m pip" if importlib.util.find_spec("pip") else "uv pip"
    steps = [f"run `{tool} install {' '.join(packages)}`"] * bool(packages)
    return ", and ".join(steps + [f"install what provides {', '.join(unknown)}"] * bool(unknown))
