"""Where an installed release stands in its repository, and which later commits to judge."""

from __future__ import annotations

import collections
import re

from ..._base import versions
from ..._base.report import UsageError
from ..._base.versions import normalize
from ..target import Target
from .clone import Clone, Commit

_FIX_SUBJECT = re.compile(
    r"\b(\w*fix(e[sd]|ing)?|bugs?|(in)?correct(ly|s|ed)?|wrong(ly)?|crash(es)?|regression|broken"
    r"|avoid|prevent|handle|nans?|overflow|leak|race|deadlock|repair)\b",
    re.IGNORECASE,
)
_FIX_BODY = re.compile(
    r"\b(fix(e[sd])?|closes|resolves):? +(#\d|https://\S+/issues/)", re.IGNORECASE
)
_TAG = re.compile(r"(?:(.*?)[-_/@ ])?v?(\d[\w.!+]*)")


class History:
    """`release` is the commit of the installed release, and `folder` the package's path in it."""

    def __init__(self, clone: Clone, target: Target, since: str | None, until: str | None) -> None:
        self.clone = clone
        self.target = target
        self.until = clone.resolve(until or "HEAD")
        self.folders = [self._package_folder(self.until)]
        self.since = since or self._tag()
        self.release = clone.resolve(self.since)
        self.folders.append(self._package_folder(self.release))  # It may have moved since.

    def _package_folder(self, commit: str) -> str:
        library = self.target.library
        votes: collections.Counter[str] = collections.Counter()
        for path in self.clone.files(commit):
            parts = path.split("/")
            for index, part in enumerate(parts if path.endswith(".py") else ()):
                if part in (library, f"{library}.py") and self.target.has("/".join(parts[index:])):
                    votes["/".join(parts[: index + 1])] += 1
        if not votes:
            raise UsageError(
                f"{self.clone.path} is not the repository of {library}: it has none of its files"
            )
        return max(votes, key=lambda folder: (votes[folder], -len(folder)))

    def _tag(self) -> str:
        version = versions.parse(self.target.version)
        if version is None:
            raise UsageError(
                f"no metadata gives the version of {self.target.library}; name its commit"
                " with --since"
            )
        own = {"", normalize(self.target.library), normalize(self.target.distribution), "release"}
        found = [
            (normalize(match[1] or "") not in own, len(tag), tag)
            for tag in self.clone.git(
                "for-each-ref", "--format=%(refname:strip=2)", "refs/tags"
            ).split()
            if (match := _TAG.fullmatch(tag))
            and (tagged := versions.parse(match[2].replace("_", ".")))
            and tagged.key == version.key
        ]
        if not found:
            raise UsageError(
                f"{self.clone.path} has no tag for {self.target}; run `git fetch --tags` in it, or"
                " name the release's commit with --since"
            )
        return min(found)[2]

    def choose(self, named: list[str], take_all: bool) -> list[Commit]:
        """Oldest first."""
        if named:
            hashes = dict.fromkeys(map(self.clone.resolve, named))
            return self.clone.commits("--no-walk=unsorted", *hashes)
        span = f"{self.release}..{self.until}"
        later = self.clone.commits(
            "--no-merges", "--reverse", "--full-history", span, "--", *self.folders
        )
        return [
            commit
            for commit in later
            if take_all or _FIX_SUBJECT.search(commit.subject) or _FIX_BODY.search(commit.body)
        ]

    def in_package(self, path: str) -> str | None:
        """The path from the import name on, or None for a file outside the package."""
        for folder in self.folders:
            if path == folder or path.startswith(f"{folder}/"):
                return path[len(folder.rpartition("/")[0]) :].lstrip("/")
        return None
