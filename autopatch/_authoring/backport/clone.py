"""Reading a git repository, whatever the user's settings. Nothing here fetches, or writes to it."""

from __future__ import annotations

import functools
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..._base.report import UsageError

_VARIABLES = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# These overrule the clone's own settings. Whoever runs its tests trusts it, whoever owns it.
_SETTINGS = ("core.quotePath=false", "diff.suppressBlankEmpty=false", "safe.directory=*")
_DIFF = ("diff-tree", "-p", "-M", "--root", "--no-color", "--no-ext-diff", "--no-textconv")


class GitError(UsageError):
    pass


class Commit(NamedTuple):
    hash: str
    subject: str
    body: str


class Clone:
    def __init__(self, path: str) -> None:
        self.path = self._git_folder = path
        self.files = functools.lru_cache(8)(self._files)
        self.read = functools.lru_cache(512)(self._read)
        # From there, no path depends on which of the clone's folders was given.
        self._git_folder = self.git("rev-parse", "--absolute-git-dir").removesuffix("\n")
        if self.git("rev-parse", "--is-shallow-repository").strip() == "true":
            raise UsageError(f"{path} is a shallow clone; run `git fetch --unshallow --tags` in it")
        self._check_whole()

    def git(
        self, *arguments: str, given: Iterable[str] = (), may_find_nothing: bool = False
    ) -> str:
        """`given` are the lines of its input."""
        variables = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        settings = [word for each in _SETTINGS for word in ("-c", each)]
        try:
            done = subprocess.run(
                ["git", "-C", self._git_folder, *settings, *arguments],
                env=variables | _VARIABLES,
                input="".join(f"{line}\n" for line in given).encode(),
                capture_output=True,
                start_new_session=True,  # Ctrl-C is ours to handle.
            )
        except FileNotFoundError:
            raise UsageError("git is not installed") from None
        if done.returncode and not (may_find_nothing and done.returncode == 1):
            said = done.stderr.decode(errors="replace").strip().rpartition("fatal: ")[2]
            raise GitError(f"cannot read {self.path}: {' '.join(said.splitlines()[:1])}")
        return done.stdout.decode("utf-8", "surrogateescape")

    def _check_whole(self) -> None:
        """A partial clone lacks the contents of files, which git would fetch on demand."""
        pattern = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        if self.git("config", "--get-regexp", pattern, may_find_nothing=True):
            raise UsageError(f"{self.path} is a partial clone; clone it again without --filter")

    def resolve(self, name: str) -> str:
        if found := self._find(name):
            return found
        raise UsageError(f"{self.path} has no commit or tag {name!r}")

    def _find(self, name: str) -> str:
        words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        try:
            return self.git(*words).strip()
        except GitError:
            return ""

    def newest(self) -> str:
        """HEAD, or what `git fetch` has brought of its branch since, which does not move HEAD."""
        fetched = Path(self._git_folder, "FETCH_HEAD")
        # In a bare clone, that is only noted here: a line that names no branch of the remote.
        line = re.match(rb"(\w+)\t\t[^']*\n", fetched.read_bytes() if fetched.exists() else b"")
        best = self.resolve("HEAD")
        for name in ("@{upstream}", "refs/remotes/origin/HEAD", line[1].decode() if line else ""):
            if (other := name and self._find(name)) and not self.git(
                "rev-list", "-1", f"{other}..{best}"
            ):
                best = other
        return best

    def commits(self, *selection: str) -> list[Commit]:
        text = self.git("rev-list", "--encoding=UTF-8", "--format=%s%n%b%x00", *selection)
        records = (each.lstrip("\n").removeprefix("commit ") for each in text.split("\0"))
        return [Commit(*f"{record}\n".split("\n", 2)) for record in records if record]

    def diff(self, commit: str) -> str:
        """Against its first parent."""
        parents = self.git("rev-list", "--parents", "-1", commit).split()[1:2]
        return self.git(*_DIFF, "--no-commit-id", *parents, commit)

    def diffs(self, hashes: Iterable[str], *options: str) -> dict[str, str]:
        """Of many commits, none of them a merge. One that shows nothing is left out."""
        parts = re.split(
            r"(?m)^([0-9a-f]{40,64})\n", self.git(*_DIFF, "--stdin", *options, given=hashes)
        )
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    def paths(self, hashes: Iterable[str]) -> dict[str, list[str]]:
        """The files that each of these commits changes."""
        text = self.git("diff-tree", "--stdin", "-r", "--name-only", given=hashes)
        parts = re.split(r"(?m)^([0-9a-f]{40,64})\n", text)
        return dict(zip(parts[1::2], map(str.splitlines, parts[2::2]), strict=True))

    def files_with(
        self, commit: str, words: list[str], folders: Iterable[str], *options: str
    ) -> list[str]:
        patterns = [each for word in words for each in ("-e", word)]
        command = ("grep", "-lzF", "--no-color", *options, *patterns, commit, "--", *folders)
        found = self.git(*command, may_find_nothing=True) if words else ""
        return [line.partition(":")[2] for line in found.split("\0") if line]

    def _files(self, commit: str) -> dict[str, str]:
        """The id of each regular file's content, by its path."""
        rows = (row.split("\t", 1) for row in self.git("ls-tree", "-rz", commit).split("\0") if row)
        return {
            path: facts.split()[2]
            for facts, path in rows
            if facts.startswith("100") and ".." not in path.split("/")
        }

    def _read(self, commit: str, path: str) -> str:
        """Empty where there is no such file. Raises GitError if the clone has lost it."""
        try:
            return self.git("cat-file", "blob", f"{commit}:{path}")
        except GitError:
            if " blob " in self.git("ls-tree", commit, "--", path):
                raise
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
