"""How likely each function that ran is to hold the fault.

The weights are relative, and were tuned on `benchmarks/fix.py`. Nothing here knows a library.
"""

from __future__ import annotations

import ast
import collections
import functools
import heapq
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..._edit.source import span_of
from ..names import tree_or_empty
from .changes import FUNCTIONS
from .comparison import scope_names, scopes_of
from .trace import ALL_LINES_AFTER, Function, Trace

_FEW = 8  # functions that share a name
_HAS_RETURNED = 0.6


def parts_of(text: str, stem: bool = True) -> list[str]:
    """The words in identifiers and prose: `SequentialLR.get_lr` has sequential, lr and get."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*", text)]
    return [word.removesuffix("s") for word in words if len(word) > 1] if stem else words


class Vocabulary:
    """What the user's code that ran, and its last output, speak of."""

    def __init__(self, trace: Trace, texts: dict[str, str], output: str) -> None:
        code, prose = [], [output[-1500:], *(error.message for error in trace.errors[-3:])]
        self.keywords: set[str] = set()
        for path, lines in trace.user_lines.items():
            text = texts.get(path, "")
            rows, tree = text.split("\n"), tree_or_empty(text)
            idle = {
                line
                for node in ast.walk(tree)
                if isinstance(node, FUNCTIONS) and lines.isdisjoint(span_of(node)[1:])
                for line in span_of(node)
            }
            prose += [row for number, row in enumerate(rows, 1) if number not in idle]
            for node in ast.walk(tree):
                value = (
                    getattr(node, "attr", None)
                    or getattr(node, "id", None)
                    or getattr(node, "arg", None)
                )
                value = (
                    node.value if isinstance(node, ast.Constant) else getattr(node, "name", value)
                )
                if (
                    isinstance(value, str)
                    and value.isidentifier()
                    and getattr(node, "lineno", 0) not in idle
                ):
                    code.append(value)
                    self.keywords.update([value] * isinstance(node, ast.keyword))
        self.names = {name.strip("_") for name in code}
        # The keywords that the script passes, and that its last line of output names too.
        self.blamed = self.keywords & {*re.findall(r"\w+", output.strip().rpartition("\n")[2])}
        self.mentioned = {name.strip("_") for name in re.findall(r"\w+", " ".join(prose))}
        self._texts = {
            file: Path(path).read_text("utf-8", "replace")
            for path, file in trace.files.items()
            if os.path.isfile(path)
        }
        # How often each library calls each name.
        self.usage = collections.Counter(
            (file.partition("/")[0], name)
            for file, text in self._texts.items()
            for name in re.findall(r"[.@]([A-Za-z]\w+)[(\n]", text)
        )
        self.rarity = functools.cache(self._rarity)
        self.parts = set(parts_of(" ".join(prose)))

    def _rarity(self, word: str) -> float:
        """1 for a word that hardly any file of the libraries has, and near 0 for a common one."""
        return 1 / (1 + math.pow(sum(word in text for text in self._texts.values()) / 15, 1.5))


@dataclass
class Suspect:
    """A scope of a library. `lines` is None where any of its lines may have run.

    The error was raised at or below the `failing` lines.
    """

    file: str
    scope: str
    weight: float
    lines: set[int] | None = field(default_factory=set)
    failing: frozenset[int] = frozenset()


def library_of(trace: Trace, function: Function) -> str:
    return trace.files[function.path].partition("/")[0].removesuffix(".py")


def suspects_in(
    library: str,
    trace: Trace,
    weights: dict[Function, float],
    words: Vocabulary,
    text_of: Callable[[str], str],
) -> Iterator[Suspect]:
    """The likeliest come first. Each file is parsed only when its turn comes, as that is slow."""
    by_path = collections.defaultdict(list)
    for function in trace.functions.values():
        by_path[function.path].append(function)
    seen = set()
    own = [each for each in weights if library_of(trace, each) == library]
    for function in sorted(own, key=lambda each: (-weights[each], each.path, each.line)):
        file = trace.files[function.path]
        names = scope_names(text_of(file))
        scopes = {
            e: names[e.line] if e.name != "<module>" and e.line < len(names) else ""
            for e in by_path[function.path]
        }
        if (file, scope := scopes[function]) in seen:
            continue
        seen.add((file, scope))
        parts = [each for each in scopes if scopes[each] == scope]
        is_known = all(each.calls <= ALL_LINES_AFTER and each.lines for each in parts if each.calls)
        lines = {line for each in parts for line in each.lines}
        errors = trace.faults[-2:]
        failing = {n for error in errors for path, n in error.lines if path == function.path}
        ran = failing if not scope else lines if is_known and lines else None
        yield Suspect(file, scope, weights[function], ran, frozenset(failing))
        # A script that stops at its first fault names functions that it has not yet run.
        for other in scopes_of(text_of(file)) if scope and _short(function) in words.names else ():
            if other in words.names and other not in scopes.values() and (file, other) not in seen:
                seen.add((file, other))
                yield Suspect(file, other, weights[function] * 0.4, None)


def _leaf(function: Function) -> str:
    return function.name.rpartition(".")[2]


def _short(function: Function) -> str:
    return _leaf(function).strip("_")


def function_weights(trace: Trace, words: Vocabulary) -> dict[Function, float]:
    """Suspicion starts where the user's code calls or names a function, and fades along calls."""
    functions = [each for each in trace.functions.values() if each.path in trace.files]
    called = [each for each in functions if each.calls]
    frequency = collections.Counter(part for each in called for part in set(parts_of(_short(each))))
    namesakes = collections.Counter(_short(each) for each in called)
    callees = collections.defaultdict(list)
    for function in called:
        for caller in function.callers:
            callees[caller].append(function)
    by_name, nested = collections.defaultdict(list), collections.defaultdict(list)
    for function in called:
        by_name[_leaf(function)].append(function)
        nested[function.path, function.name.rpartition(".<locals>")[0]].append(function)
    operations = {
        _short(e) for e in called if any(trace.is_users(c.path) for c in e.callers)
    } & words.names
    takers = collections.Counter(name for each in called for name in each.parameters)
    users = [each for each in trace.functions.values() if trace.is_users(each.path)]
    # What only a test runner or a launcher calls is not below the user's code.
    below = list({callee: 0 for user in users for callee in callees[user]}) or list(called)
    reached = set(below)
    for function in below:
        below += [each for each in callees[function] if each not in reached]
        reached.update(callees[function])

    def rarity(parts: list[str]) -> float:
        values = [1 / math.log2(2 + frequency[part]) for part in parts]
        shared = sum(
            value for part, value in zip(parts, values, strict=True) if part in words.parts
        )
        return shared * shared / sum(values) if shared else 0

    def start(function: Function) -> float:
        name = _short(function)
        is_direct = any(trace.is_users(each.path) for each in function.callers)
        is_special = function.name.rpartition(".")[2].startswith(("__", "<"))
        owners = function.name.split(".")[:-1]
        named = 0 if is_special else (name in words.names) + 0.3 * (name in words.mentioned)
        stem = trace.files[function.path].removesuffix(".py").rpartition("/")[2]
        weight = 0.01 + 0.4 * is_direct + 0.35 * any(each in words.names for each in owners)
        weight += named / math.sqrt(namesakes[name] or 1)
        # The rules and helpers of an operation are named after it, and are called from far away.
        stems = [each for each in operations if f"_{each}_" in f"_{name}_" and each != name]
        weight += max((words.rarity(each) for each in stems), default=0)
        passed = words.keywords.intersection(function.parameters)
        weight += 0.7 * max((takers[each] ** -0.5 for each in passed), default=0)
        return (
            weight
            + 0.4 * min(rarity(parts_of(name)), 1) * (not is_special)
            + 0.1 * min(rarity(parts_of(stem)), 1)
        )

    flows = {e: start(e) / _heat(e) / _fame(e, trace, words) for e in called if e in reached}
    raising = _in_tracebacks(trace, functions)
    # Where a library has raised, what the script called of it before has returned, and looks well.
    crashed = {library_of(trace, each) for each in raising}
    for function in flows:
        if function.path in trace.files and library_of(trace, function) in crashed:
            flows[function] *= _HAS_RETURNED if function not in raising else 1
    for function, weight in (*_sharing_state(trace, words, flows), *raising.items()):
        flows[function] = max(flows.get(function, 0), weight)
    heap = [(-weight, index, each) for index, (each, weight) in enumerate(flows.items())]
    heapq.heapify(heap)
    while heap:
        weight, _, function = heapq.heappop(heap)
        if -weight < flows[function]:
            continue
        # A function that is passed to a transform or a decorator has no direct caller.
        named = [each for name in function.names for each in by_name[name]]
        named = [e for e in named if e.path == function.path or len(by_name[_leaf(e)]) == 1]
        named += [e for e in nested[function.path, function.name] if e.line > function.line]
        for callee in {*callees[function], *named}:
            share = (0.7 if callee.path == function.path else 0.3) / math.sqrt(
                len(callee.callers) or 1
            )
            if (
                flow := -weight * share / (_heat(callee) * _fame(callee, trace, words)) ** 0.5
            ) > flows.get(callee, 0):
                flows[callee] = flow
                heapq.heappush(heap, (-flow, id(callee), callee))
    return {each: weight for each, weight in flows.items() if each.path in trace.files}


def _sharing_state(
    trace: Trace, words: Vocabulary, flows: dict[Function, float]
) -> list[tuple[Function, float]]:
    """A setting takes effect far from its setter, in the few functions that use the same name."""
    holders = collections.defaultdict(set)
    for function in flows:
        for name in {*function.names, *function.parameters} if function.path in trace.files else ():
            holders[name].add(function)
    callables = {_leaf(each) for each in trace.functions.values()}
    return [
        (
            other,
            weight * words.rarity(name) / _heat(other) / math.sqrt(len(holders[name]) - 1),
        )
        for setter, weight in flows.items()
        if _short(setter) in words.names and any(trace.is_users(e.path) for e in setter.callers)
        for name in setter.names
        if name not in callables and name in _short(setter) and len(holders[name]) <= _FEW
        for other in holders[name] - {setter}
    ]


def _heat(function: Function) -> float:
    """Code that runs for every call is rarely the fix, and nearly always differs."""
    return (1 + math.log2(max(function.calls / 4, 1)) / 2) * math.sqrt(
        max(len(function.callers) / 2, 1)
    )


def _fame(function: Function, trace: Trace, words: Vocabulary) -> float:
    """What a library calls everywhere is well tried, and is only a script's scaffolding."""
    library = trace.files.get(function.path, "").partition("/")[0]
    name = function.name.split(".<locals>")[0].rpartition(".")[2]
    return math.sqrt(1 + words.usage[library, name] / 20)


def _in_tracebacks(trace: Trace, functions: list[Function]) -> dict[Function, float]:
    by_path = collections.defaultdict(list)
    for function in functions:
        by_path[function.path].append(function)
    found: dict[Function, float] = {}
    for error in trace.faults[-2:]:
        lines = [each for each in error.lines if each[0] in by_path]
        depth = 0.0
        for path, line in lines:
            earlier = [each for each in by_path[path] if each.line <= line]
            earlier.sort(key=lambda each: (line in each.lines, each.line))
            for function in earlier[-1:]:
                found[function] = max(
                    found.get(function, 0), (0.5 + 3 * 0.75**depth) / _heat(function)
                )
                depth += 1 / max(function.calls, 1)  # Machinery in between adds little distance.
    return found
