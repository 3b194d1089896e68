"""What steers selection: the `AUTOPATCH_` variables, and each catalogue's `autopatch.toml`."""

from __future__ import annotations

import os
import sys

from .. import _ON, _locate
from .._base import disk
from .._catalogue import entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .team_file import TeamFile

_OFF = ("0", "false", "no", "off")
TEAM_FILE = "autopatch.toml"
# `autopatch impact` sets these for its command: where to count, and whether to fix nothing.
IMPACT, OBSERVE = "AUTOPATCH_IMPACT", "AUTOPATCH_OBSERVE"
PYTEST_OFF = "--autopatch-off"
_team_files: dict[str, TeamFile] = {}


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in _ON


def is_observing() -> bool:
    return is_on(OBSERVE) and bool(os.environ.get(IMPACT))


def normalize(name: str) -> str:
    return name.lower().replace("-", "_")


class Names:
    """A list of ids, libraries, globs and kinds, as a person typed it in `origin`."""

    def __init__(self, text: str, origin: str = "") -> None:
        words = text.replace(",", " ").replace(";", " ").split()
        self.words = [word for word in words if word.lower() not in _OFF]
        self.origin = origin

    def match(self, patch_id: str, kind: str | None = None) -> bool:
        return any(word_matches(word, patch_id, kind) for word in self.words)

    def spell_out(self, patch_id: str) -> bool:
        return normalize(patch_id) in map(normalize, self.words)


def word_matches(word: str, patch_id: str, kind: str | None = None) -> bool:
    word, patch_id = normalize(word), normalize(patch_id)
    library = patch_id.partition(".")[0]
    if word in _ON or word in (patch_id, library, normalize(kind or "")):
        return True
    if "*" in word or "?" in word or "[" in word:
        from fnmatch import fnmatchcase

        return fnmatchcase(patch_id, word) or fnmatchcase(library, word)
    return False


class Settings:
    """Read as each library is imported, so a program may still set variables before that."""

    def __init__(self) -> None:
        self.files = _read_team_files()
        # Under -I and -E the environment may take code away, but never add any.
        enabled = "" if sys.flags.ignore_environment else os.environ.get("AUTOPATCH_ENABLE", "")
        disable = [Names(os.environ.get("AUTOPATCH_DISABLE", ""), "AUTOPATCH_DISABLE")]
        enable = [Names(enabled, "AUTOPATCH_ENABLE")]
        if "_pytest.config" in sys.modules and PYTEST_OFF in _pytest_arguments():
            # pytest loads the plugins of `-p` before ours, and an edit cannot be taken back.
            disable.append(Names("all", f"pytest {PYTEST_OFF}"))
        strict = os.environ.get("AUTOPATCH_STRICT", "").strip()
        self.strict = is_on("AUTOPATCH_STRICT")
        self.lock = _locate()[1]
        for file in self.files:
            disable.append(Names(" ".join(file.disable), f"disable in {file.path}"))
            enable.append(Names(" ".join(file.enable), f"enable in {file.path}"))
            self.strict |= file.strict and not strict
            if file.lock and not os.environ.get("AUTOPATCH_LOCK"):
                self.lock = file.lock
        if is_observing() and not (self.lock or sys.flags.ignore_environment):
            enable.append(Names("all", "impact --observe"))
        self.disable = [names for names in disable if names.words]
        self.enable = [names for names in enable if names.words]

    def disables(self, patch_id: str, kind: str | None) -> str | None:
        """Which list, if any."""
        for names in self.disable:
            if names.match(patch_id, kind):
                return names.origin
        return None

    def enables(self, patch_id: str, kind: str | None) -> str | None:
        return next((names.origin for names in self.enable if names.match(patch_id, kind)), None)

    def forces(self, patch_id: str) -> str | None:
        return next((names.origin for names in self.enable if names.spell_out(patch_id)), None)


def _pytest_arguments() -> list[str]:
    return [*getattr(sys, "argv", ()), *os.environ.get("PYTEST_ADDOPTS", "").split()]


def _read_team_files() -> list[TeamFile]:
    paths = [f"{source}{disk.SEP}{TEAM_FILE}" for source in entries.sources()[1:]]
    for path in paths:
        if path not in _team_files and disk.exists(path):
            from .team_file import TeamFile

            _team_files[path] = TeamFile(path)
    return [_team_files[path] for path in paths if path in _team_files]
