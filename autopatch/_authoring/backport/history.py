"""Where an installed release stands in its repository, and what came later."""

from __future__ import annotations

import collections
import functools
import re

from ..._base import versions
from ..._base.report import UsageError
from ..._base.versions import normalize
from ..target import Target
from .clone import Clone, Commit

_TAG = re.compile(r"(?:(.*?)[-_/@ ])?v?(\d[\w.!+]*)")


class History:
    """`release` is the commit of the installed release, and `folder` the package's path in it."""

    def __init__(self, clone: Clone, target: Target, since: str | None, until: str | None) -> None:
        self.clone = clone
        self.target = target
        self.until = clone.resolve(until) if until else clone.newest()
        self.folders = [self._package_folder(self.until)]
        self.since = since or self._tag()
        self.release = clone.resolve(self.since)
        self.folders.append(self._package_folder(self.release))  # It may have moved since.

    @functools.cached_property
    def later(self) -> list[Commit]:
        """The commits since the release that touch the package, oldest first."""
        options = ("--no-merges", "--reverse", "--full-history")
        return self.clone.commits(*options, f"{self.release}..{self.until}", "--", *self.folders)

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

    def in_package(self, path: str) -> str | None:
        """The path from the import name on, or None for a file outside the package."""
        for folder in self.folders:
            if path == folder or path.startswith(f"{folder}/"):
                return path[len(folder.rpartition("/")[0]) :].lstrip("/")
        return None
