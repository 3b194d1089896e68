"""Telling what is new from what was wrong: in a test's failure, and in a whole commit."""

from __future__ import annotations

import ast
import re
from typing import Any

from ..._edit.source import Draft, Source, definitions_in
from ..names import tree_or_empty
from ..references import parameter_names
from .choosing import speaks_of_a_fix
from .clone import Commit
from .suites import Suite

_TAGS = r"(?:\[[^\]]*\]:?\s*|(?:PR )?#\d+:\s*|[\w./`(), -]{1,30}:\s+)*"
_OFFERS = re.compile(
    rf"(?:feat|enh)|{_TAGS}(?:add(?!.*\b(?:missing|check|guard))|support|implement|allow|enable"
    r"|introduce|extend|expose|deprecate|remove|rename|change|switch|relax|disallow|accept"
    r"|optimi[sz]e|speed|generali[sz]e|new\b|finali[sz]e)|.*\bsupport (?:for|to)\b",
    re.IGNORECASE,
)
_CALLS_IT_A_FIX = re.compile(r"\b(\w*fix(e[sd]|ing)?|bugs?)\b", re.IGNORECASE)
_CLOSES_A_HOLE = re.compile(r"CVE-\d|security|vulnerab|traversal|injection", re.IGNORECASE)
_REWORDS = re.compile(r"\b(better|improve|clear(er)?|clarify)\b.*\b(error|warning|message)", re.I)
_SAYS_WHAT_WAS_WRONG = re.compile(
    r"\b(don'?t|do not|never|no longer|should|must|properly|make sure|ensure|preserve|keep|respect"
    r"|honou?r|propagate|missing|exclude|guard)\b",
    re.IGNORECASE,
)
# A library raises these by accident. It raises a ValueError on purpose, at what it does not offer.
_ACCIDENT = re.compile(
    r": (Attribute|Index|Key|Name|UnboundLocal|ZeroDivision|Overflow|Recursion)Error"
)
_SPEEDS_UP = re.compile(r"whe(n|re) possible|fast.?path|faster|speed|performance", re.IGNORECASE)
_REFUSAL = re.compile(r"NotImplementedError|not (yet |currently )?(implemented|supported)", re.I)
_EXPECTS_A_COMPLAINT = re.compile(
    r'not (raised|triggered)|DID NOT (RAISE|WARN)|" does not match "|Regex pattern did not match'
)


def lacks_a_name(end: dict[str, Any], suite: Suite, diff: str) -> bool:
    """A test that cannot even call the library shows no bug. With `diff`: for want of its names."""
    message = end.get("message", "")
    kind = message.partition(":")[0]

    def is_added(name: str) -> bool:
        return not diff or bool(re.search(rf"(?m)^\+.*\b{name}\b", diff))

    if kind == "AttributeError":
        name = re.search(r"(?:no|the) attribute '(\w+)'", message)
        # A module's `__getattr__` raises inside the library, whoever asks. If the diff replaces a
        # use of the name, it was the library that asked for one that has moved, which is a bug.
        is_replaced = name and re.search(rf"(?m)^-.*\.{name[1]}\b", diff)
        is_of_a_module = message.startswith("AttributeError: module ")
        is_asked_for = end.get("in_tests") or (is_of_a_module and not is_replaced)
        return bool(
            is_asked_for and (is_added(name[1]) and _uses(suite, name[1]) if name else not diff)
        )
    # A decorator of the library's passes the test's keyword on, so the error may arise anywhere.
    keyword = re.search(r"(?:unexpected keyword argument|kwargs\[) ?'(\w+)'", message)
    if kind in ("TypeError", "ValueError") and keyword:
        return is_added(keyword[1]) and _uses(suite, keyword[1])
    is_lookup = kind in ("ImportError", "ModuleNotFoundError", "NameError")
    is_new_argument = kind == "TypeError" and re.search("positional arguments? but", message)
    return bool(end.get("in_tests") and (is_lookup or is_new_argument))


def _uses(suite: Suite, name: str) -> bool:
    return any(re.search(rf"\b{name}\b", text) for text in suite.files.values())


def why_a_feature(commit: Commit, draft: Draft, failure: str) -> str | None:
    """Why a proved commit does more than to mend what the release offers, if it does."""
    if _CLOSES_A_HOLE.search(commit.subject):
        return None  # Such a fix often does nothing but to refuse an input.
    is_called_a_fix = _CALLS_IT_A_FIX.search(commit.subject)
    if _REFUSAL.search(failure) and not is_called_a_fix:
        return "the release says that it does not support this"
    if _EXPECTS_A_COMPLAINT.search(failure) or (
        _REWORDS.search(commit.subject) and not is_called_a_fix
    ):
        return "it only adds or rewords an error or a warning"
    if _SPEEDS_UP.search(commit.subject) and not is_called_a_fix:
        return "it only speeds something up"
    offers = not speaks_of_a_fix(commit) or re.search(
        "support|implement|feat", commit.subject, re.I
    )
    if offers and _OFFERS.match(commit.subject) and not is_called_a_fix:
        return "its subject announces something new"
    for name, source in draft.changed.items():
        new_classes = _public_classes(source) - _public_classes(draft.before(name))
        if new_classes and not is_called_a_fix:
            return f"it adds the class {min(new_classes)}"
        before = _public_parameters(draft.before(name))
        for function, parameters in _public_parameters(source).items():
            if (added := parameters - before.get(function, parameters)) and not speaks_of_a_fix(
                commit
            ):
                return f"it gives {function} the parameter {min(added)}"
    is_a_fix = (
        speaks_of_a_fix(commit)
        or _SAYS_WHAT_WAS_WRONG.search(commit.subject)
        or _ACCIDENT.search(failure)
    )
    return None if is_a_fix else "neither its message nor its test speaks of a bug"


def _public_classes(source: Source | None) -> set[str]:
    body = tree_or_empty(source.text if source else "").body
    return {each.name for each in body if isinstance(each, ast.ClassDef) and each.name[0] != "_"}


def _public_parameters(source: Source | None) -> dict[str, set[str]]:
    return {
        name: parameter_names(node.args)
        for name, node in definitions_in(tree_or_empty(source.text if source else ""))
        if hasattr(node, "args") and not re.search(r"(^|\.)_(?!_init__)", name)
    }
