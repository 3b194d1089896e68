"""The package as it is in one commit, as a release that the search can take lines from."""

from __future__ import annotations

import functools

from .history import History


class Tree:
    def __init__(self, history: History, commit: str) -> None:
        self.history, self.commit, self.label = history, commit, commit[:10]
        self.text = functools.cache(self._text)
        self.files_with = functools.cache(self._files_with)

    def paths_of(self, name: str) -> list[str]:
        """Where in the repository a file of the package may be."""
        parents = dict.fromkeys(folder.rpartition("/")[0] for folder in self.history.folders)
        return [f"{parent}/{name}".lstrip("/") for parent in parents]

    def _text(self, name: str) -> str:
        texts = (self.history.clone.read(self.commit, path) for path in self.paths_of(name))
        return next(filter(None, texts), "").removeprefix("\ufeff").replace("\r\n", "\n")

    def _files_with(self, words: str) -> list[str]:
        paths = self.history.clone.files_with(
            self.commit, [words.strip("\n")], self.history.folders
        )
        names = [self.history.in_package(path) or "" for path in paths if path.endswith(".py")]
        return [name for name in names if words[0] != "\n" or words in self.text(name)]
