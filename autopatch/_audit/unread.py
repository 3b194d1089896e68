"""Mentions of a library in places that no reader took as a dependency."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from .._base.versions import normalize
from .libraries import Libraries
from .model import Project, quoted

_COMMENT = re.compile(r"(?:^|\s)#|$")
# What may stand between a name and its version: `==`, `[cuda]>=`, ` = { version = "^`, `-`.
_VERSION = r"""(?:\[[^]]*\])?["']?\s*(?:[-<>=!~^:]|version|[\s"'{])*?v?(\d+(?:\.\d+)+)"""


def unread_mentions(project: Project, libraries: Libraries) -> list[str]:
    """Each with a version that was read nowhere, and the first of a library that was not at all.

    A comment counts only for the latter, and only with a version.
    """
    numbers: dict[str, set[str]] = defaultdict(set)
    for each in (*project.dependencies, *project.dropped):
        if relation := libraries.relation(each.name):
            found = re.findall(r"\d+(?:\.\d+)+", each.version or each.range or "")
            numbers[relation.distribution].update(found)
    versioned: list[str] = []
    first: dict[str, str] = {}
    for place, line, mention in _mentions(project, libraries):
        relation, version = libraries.relation(normalize(mention[1])), mention[2]
        if not relation or relation.distribution not in libraries.import_names:
            continue
        library = libraries.import_names[relation.distribution]
        note = f"{place}: {quoted(line.strip())} (names {library}, but is not read)"
        is_comment = mention.start() > len(_COMMENT.split(line, maxsplit=1)[0])
        if version and relation.role == "same" and not is_comment:
            if version not in numbers.get(relation.distribution, ()):
                versioned.append(note)
        elif relation.distribution not in numbers and (version or not is_comment):
            first.setdefault(library, note)
    return [*versioned, *first.values()]


def _mentions(project: Project, libraries: Libraries) -> Iterator[tuple[str, str, re.Match[str]]]:
    names = libraries.pattern.pattern
    mention = re.compile(rf"(?<![\w.-])({names})(?:{_VERSION}|(?![\w.-]))", re.I)
    for path, text, first_line in project.partly_read:
        for number, line in enumerate(text.split("\n"), first_line):
            yield from ((f"{path}:{number}", line, found) for found in mention.finditer(line))
