"""Turning a diff that a person got into a patch of the team's folder."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from .._base.report import Conflict, UsageError, first_few
from .._edit import markers, received
from .._edit.diff import MAX_BYTES, FileDiff, path_in
from .._edit.placing import Failure, try_diff
from .._edit.source import UNPARSABLE, Draft
from . import drafts, folders, target
from .stack import Stack
from .target import Target


class Incoming(NamedTuple):
    """A diff, with its files under their paths in site-packages. `origin` names it for people."""

    origin: str
    target: Target
    files: list[FileDiff]
    left_out: list[str]
    subject: str
    commits: list[str]

    def default_name(self) -> str:
        is_piped = self.origin == "the input"
        return folders.name_from(
            self.subject or Path(self.files[0].name if is_piped else self.origin).stem
        )

    def story(self, how: str = "") -> str:
        title = self.subject or f"A fix of {first_few([file.name for file in self.files])}."
        source = f"From commit {', '.join(self.commits)}. " * bool(self.commits)
        return f"{title}\n\n{source}The diff was {how or 'made'} for {self.target}."

    def link(self) -> str | None:
        repository = self.commits and self.target.repository()
        return f"{repository}/commit/{self.commits[-1]}" if repository else None


def receive(path: str, excluded: list[str]) -> Incoming:
    origin = "the input" if path == "-" else path
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            diff = received.read(file.read(MAX_BYTES + 1))
    except OSError as error:
        hint = "; `add` fetches nothing, so pipe it in from curl" if "://" in path else ""
        raise UsageError(f"cannot read {path}: {error.strerror}{hint}") from None
    except ValueError as error:
        raise UsageError(f"{origin} cannot be read as a diff: {str(error)[:300]}") from None
    if not (chosen := target.without(diff.files, excluded)):
        raise UsageError(f"--exclude leaves nothing of {origin}")
    library, lacking = target.find(chosen)
    for name in diff.only_in:
        is_code = name.endswith(".py") or not (Path(name).suffix or name.endswith("__pycache__"))
        if (
            is_code
            and ".." not in name
            and path_in(library.library, lacking + name)
            and not target.is_test(name)
        ):
            raise UsageError(
                f"{origin} only names {name}; make it with `diff -ruN`, which shows it"
            )
    files, left_out = target.sort_out(chosen, library, lacking)
    if not files:
        raise UsageError(f"{origin} changes no module of {library}, only {first_few(left_out)}")
    return Incoming(origin, library, files, left_out, diff.subject, diff.commits)


def placed(files: list[FileDiff], draft: Draft) -> list[Failure]:
    """Apply what has a certain place, and return the rest."""
    try:
        return try_diff(files, draft)
    except Conflict as conflict:
        raise UsageError(str(conflict)) from None
    except (OSError, *UNPARSABLE) as error:
        raise UsageError(f"the source of {draft.library} cannot be read: {error}") from None


def check(incoming: Incoming, stack: Stack) -> tuple[Draft, drafts.Checked]:
    """Raises UsageError, with the way out."""
    origin, draft = incoming.origin, stack.below()
    resolve = f"autopatch edit --resolve {shlex.quote(origin) if origin != 'the input' else 'DIFF'}"
    if failures := placed(incoming.files, draft):
        rivals = [
            each.entry.id
            for each in stack.split(None)[0]
            if any(
                draft.name_of(name) == failure.name
                for name in each.edit_modules
                for failure in failures
            )
        ]
        is_theirs = rivals and not placed(incoming.files, incoming.target.draft())
        whom = f"your patch {' or '.join(rivals)}" if is_theirs else incoming.target
        raise UsageError(
            f"{origin} conflicts with {whom}: {failures[0]}",
            f"{markers.describe(failures, draft)}\n\nTo settle the conflicts in your editor, run"
            f" `{resolve}`. To leave a file out, add `--exclude PATH`.",
        )
    try:
        result = drafts.checked(draft, stack)
    except drafts.LacksNames as error:
        raise UsageError(
            f"with {origin}, {error}. Add the commit that brings it first, or supply it with"
            f" `{resolve}`"
        ) from None
    if not result.diff:
        raise UsageError(
            f"{incoming.target}, with the patches that you have, already contains {origin}"
        )
    return draft, result
