"""Test files as syntax trees: which tests a commit changed, and carrying them to another file."""

from __future__ import annotations

import ast
import copy
import functools
from collections.abc import Callable, Iterator

from ..._edit import source

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MOST_INDIRECT = 8  # tests that are taken because a table or a helper of theirs changed


@functools.lru_cache(32)
def parse(text: str) -> ast.Module:
    """Shared, so never to be changed. Empty for a file that this Python cannot read."""
    try:
        return source.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def _is_test(node: ast.AST) -> bool:
    return isinstance(node, _FUNCTIONS) and node.name.startswith("test")


def _members(tree: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """What the module and its classes bind, by names such as `helper` and `Class.method`."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                yield from ((f"{node.name}.{name}", member) for name in _bound_by(member))
        else:
            yield from ((name, node) for name in _bound_by(node))


def tests_in(text: str) -> dict[str, ast.stmt]:
    return {name: node for name, node in _members(parse(text)) if _is_test(node)}


def _bound_by(node: ast.AST) -> set[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.comprehension):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in _bound_by(child)}


def words_in(node: ast.AST) -> set[str]:
    """The names that it may need. A test's arguments name its fixtures."""
    fields = ("id", "attr", "arg")
    return {
        word for each in ast.walk(node) for field in fields if (word := getattr(each, field, None))
    }


def _leaf(name: str) -> str:
    return name.rpartition(".")[2]


def changed_members(before: str, after: str) -> set[str]:
    old = {(name, ast.dump(node)) for name, node in _members(parse(before))}
    return {
        name
        for name, node in _members(parse(after))
        if (name, ast.dump(node)) not in old and not isinstance(node, (ast.Import, ast.ImportFrom))
    }


def changed_tests(before: str, after: str) -> list[str]:
    changed, tests = changed_members(before, after), tests_in(after)
    helpers = set(map(_leaf, changed - tests.keys()))
    direct = [name for name in tests if name in changed]
    return (
        direct
        or [name for name, node in tests.items() if words_in(node) & helpers][:_MOST_INDIRECT]
    )


def only_tests(text: str, keeps: Callable[[str], bool]) -> ast.Module:
    """A copy without the other tests, which are slow to collect. Those that are called stay."""
    tests = tests_in(text)
    called = {word for name, node in tests.items() if keeps(name) for word in words_in(node)}
    dropped = {
        node for name, node in tests.items() if not keeps(name) and _leaf(name) not in called
    }
    body = [copy.copy(node) for node in parse(text).body if node not in dropped]
    for node in body:
        if isinstance(node, ast.ClassDef):
            node.body = [member for member in node.body if member not in dropped] or [ast.Pass()]
    return ast.Module(body, [])


def tolerant(node: ast.stmt) -> list[ast.stmt]:
    """A statement from a later release may fail on this one, and matter to no test that is kept."""
    if isinstance(node, ast.ImportFrom) and node.module == "__future__":
        return [node]
    singles = [node]
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        singles = [copy.copy(node) for _ in node.names]
        for single, alias in zip(singles, node.names, strict=True):
            single.names = [alias]  # type: ignore[attr-defined]
    elif _is_test(node) or any(map(_is_test, getattr(node, "body", ()))):
        return [node]  # If a test cannot be defined, the report should say why.
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
    return [ast.Try([single], [handler], [], []) for single in singles]


def later_file(after: str, tests: list[str]) -> str:
    """The commit's own file, with just these tests."""
    body = only_tests(after, tests.__contains__).body
    return ast.unparse(ast.Module([each for node in body for each in tolerant(node)], []))


def carry(release: str, before: str, after: str, tests: list[str]) -> str:
    """The release's file with just these tests, and the new or changed code that they need."""
    later = only_tests(after, tests.__contains__)
    merged = only_tests(release, lambda name: False)
    classes = {node.name: node for node in merged.body if isinstance(node, ast.ClassDef)}
    known = {name for name, _ in _members(merged)} | classes.keys()
    wanted = _needs(later, tests, known - changed_members(before, after))
    position = 0
    for node in later.body:
        names = _bound_by(node)
        if isinstance(node, ast.ClassDef) and node.name in classes:
            _merge_class(classes[node.name], node, wanted)
            position = max(position, merged.body.index(classes[node.name]) + 1)
        elif names & wanted or (
            isinstance(node, ast.Expr) and words_in(node) & (wanted - known) & _classes(later)
        ):
            # The second kind registers a new class, as torch's instantiate_*_tests do.
            outdated = [each for each in merged.body if _bound_by(each) & names]
            first_future = sum(getattr(each, "module", "") == "__future__" for each in merged.body)
            position = max(position, first_future + bool(ast.get_docstring(merged)))
            if outdated and not isinstance(node, (ast.Import, ast.ImportFrom)):
                position = merged.body.index(outdated[-1]) + 1
            carried = tolerant(node)
            merged.body[position:position] = carried
            position += len(carried)
        elif same := [index for index, each in enumerate(merged.body) if names & _bound_by(each)]:
            position = max(position, same[0] + 1)
    return ast.unparse(merged)


def _classes(tree: ast.Module) -> set[str]:
    return {node.name for node in tree.body if isinstance(node, ast.ClassDef)}


def _needs(later: ast.Module, tests: list[str], known: set[str]) -> set[str]:
    """The tests, and all that they lead to in the later file and that is not `known`."""
    nodes = [*_members(later), *((n.name, n) for n in later.body if isinstance(n, ast.ClassDef))]
    wanted = set(tests) | {name.partition(".")[0] for name in tests} - known
    words = {"setUp", "tearDown", "setUpClass", "setup_method"}
    while True:
        words.update(*(words_in(node) for name, node in nodes if name in wanted))
        # `import a.b` binds `a`, which the release's file may have without `b`.
        more = {
            name
            for name, node in nodes
            if _leaf(name) in words and (name not in known or isinstance(node, ast.Import))
        }
        if more <= wanted:
            return wanted
        wanted |= more


def _merge_class(target: ast.ClassDef, later: ast.ClassDef, wanted: set[str]) -> None:
    for member in later.body:
        if any(f"{later.name}.{name}" in wanted for name in _bound_by(member)):
            target.body.append(member)
