"""Mentions of a library in places that no reader took as a dependency."""

from __future__ import annotations

import re
from collections import defaultdict

from .libraries import Libraries
from .model import Project, normalize, quoted

_COMMENT = re.compile(r"(?:^|\s)#.*")
# What may stand between a name and its version: `==`, `[cuda]>=`, ` = { version = "^`, `-`.
_VERSION = r"""(?:\[[^]]*\])?["']?\s*(?:[-<>=!~^:]|version|[\s"'{])*?v?(\d+(?:\.\d+)+)"""


def unread_mentions(project: Project, libraries: Libraries) -> list[str]:
    """Each with a version that was read nowhere, and the first of a library that was not at all."""
    numbers: dict[str, set[str]] = defaultdict(set)
    for each in (*project.dependencies, *project.dropped):
        if relation := libraries.relation(each.name):
            found = re.findall(r"\d+(?:\.\d+)+", each.version or each.range or "")
            numbers[relation.distribution].update(found)
    mention = re.compile(
        rf"(?<![\w.-])({libraries.pattern.pattern})(?:{_VERSION}|(?![\w.-]))", re.I
    )
    versioned: list[str] = []
    bare: dict[str, str] = {}
    for path, text, first_line in project.partly_read:
        for number, line in enumerate(text.split("\n"), first_line):
            for name, version in mention.findall(_COMMENT.sub("", line)):
                relation = libraries.relation(normalize(name))
                if not relation or relation.distribution not in libraries.import_names:
                    continue
                library = libraries.import_names[relation.distribution]
                note = f"{path}:{number}: {quoted(line.strip())} (names {library}, but is not read)"
                if version and relation.role == "same":
                    versioned += [note] * (version not in numbers.get(relation.distribution, ()))
                elif relation.distribution not in numbers:
                    bare.setdefault(library, note)
    return [*versioned, *bare.values()]
