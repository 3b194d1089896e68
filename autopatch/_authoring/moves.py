"""Following a diff's functions to the files that a later release has moved them to."""

from __future__ import annotations

import collections
import re

from .._edit.diff import FileDiff, Hunk
from .._edit.source import Draft
from .names import Library


def followed(files: list[FileDiff], draft: Draft) -> list[FileDiff]:
    """The same hunks, each under the one file of the draft that defines what it changes."""
    library, found = Library(draft.next()), []
    for file in files:
        if not (file.old and file.new) or file.move:
            found.append(file)
            continue
        homes = [_home_of(hunk, file.name, library) for hunk in file.hunks]
        # A hunk outside of any definition, such as an import, goes with the others.
        usual = collections.Counter(filter(None, homes)).most_common(1) or [(file.name, 0)]
        groups = collections.defaultdict(list)
        for home, hunk in zip(homes, file.hunks, strict=True):
            groups[home or usual[0][0]].append(hunk)
        found += [FileDiff(name, name, hunks) for name, hunks in groups.items()]
    return found


def _home_of(hunk: Hunk, own: str, library: Library) -> str | None:
    above = [text for _, text in hunk.lines[: hunk.runs()[0][0] + 1]] if hunk.runs() else []
    names = re.findall(r"^(?:in|def|class) (\w+)", "\n".join([hunk.heading, *above]), re.MULTILINE)
    if not names:
        return None
    opening = re.compile(rf"(?m)^(?:def|async def|class) {names[-1]}\b")
    if opening.search(library.text(own)):
        return own
    homes = [name for name in library.files_with({names[-1]}) if opening.search(library.text(name))]
    return homes[0] if len(homes) == 1 else own
