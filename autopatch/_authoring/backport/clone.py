"""Reading a git repository. Nothing here fetches, or writes to it."""

from __future__ import annotations

import functools
import os
import re
import subprocess
from typing import NamedTuple

from ..._base.report import UsageError

_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}
_LOG = (
    "log",
    "-z",
    "--no-show-signature",
    "--date=format-local:%Y%m%d%H%M",
    "--format=%H%n%cd%n%s%n%b",
)


class GitError(UsageError):
    pass


class Commit(NamedTuple):
    hash: str
    date: str
    subject: str
    body: str


class Clone:
    def __init__(self, path: str) -> None:
        self.path = path
        self.files = functools.lru_cache(8)(self._files)
        self.read = functools.lru_cache(256)(self._read)
        if self.git("rev-parse", "--is-shallow-repository").strip() == "true":
            raise UsageError(f"{path} is a shallow clone; run `git fetch --unshallow --tags` in it")

    def git(self, *arguments: str) -> str:
        variables = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
        try:
            done = subprocess.run(
                ["git", "-C", self.path, "-c", "core.quotePath=false", *arguments],
                env=variables | _VARIABLES | {"TZ": "UTC"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                start_new_session=True,  # Ctrl-C is ours to handle.
            )
        except FileNotFoundError:
            raise UsageError("git is not installed") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"cannot read {self.path}: {said.removeprefix('fatal: ')}")
        return done.stdout.decode("utf-8", "surrogateescape")

    def resolve(self, name: str) -> str:
        try:
            return self.git(
                "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"
            ).strip()
        except GitError:
            raise UsageError(f"{self.path} has no commit or tag {name!r}") from None

    def commits(self, *selection: str) -> list[Commit]:
        records = self.git(*_LOG, *selection).split("\0")
        return [Commit(*f"{record}\n".split("\n", 3)) for record in records if record]

    def diff(self, commit: str) -> str:
        """Against its first parent. Plumbing, which the user's settings for diffs do not change."""
        parents = self.git("rev-list", "--parents", "-1", commit).split()[1:2]
        return self.git("diff-tree", "-p", "-M", "--root", "--no-commit-id", *parents, commit)

    def _files(self, commit: str) -> dict[str, str]:
        """The id of each regular file's content, by its path."""
        rows = (
            row.split("\t", 1)
            for row in self.git("ls-tree", "-rz", "--full-tree", commit).split("\0")
            if row
        )
        return {
            path: facts.split()[2]
            for facts, path in rows
            if facts.startswith("100") and ".." not in path.split("/")
        }

    def _read(self, commit: str, path: str) -> str:
        """Empty where there is no such file."""
        try:
            return self.git("cat-file", "blob", f"{commit}:{path}")
        except GitError:
            return ""

    def web_address(self) -> str | None:
        """Of the first remote on a web host, without the user and the token that it may hold."""
        for line in self.git("remote", "-v").splitlines():
            found = re.search(
                r"\t(?:https?://|ssh://|(?=\w+@))(?:[^@/]*@)?"
                r"([\w.-]+)(?::\d+)?[:/]([\w./~-]+?)(?:\.git)?/? ",
                line,
            )
            if found:
                return f"https://{found[1]}/{found[2]}"
        return None
