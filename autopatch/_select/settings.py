"""What steers selection: the `AUTOPATCH_` variables, and each catalogue's `autopatch.toml`."""

from __future__ import annotations

import os
import sys

from .. import _ON, _locate
from .._base import disk
from .._catalogue import entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._catalogue.entries import Entry

TEAM_FILE = "autopatch.toml"
PYTEST_OFF = "--autopatch-off"
_OFF = ("0", "false", "no", "off")
_MAX_BYTES, _MAX_DOTS = 1 << 20, 2_000
_NAMES = "a list of names"
_EXPECTED = {"enable": _NAMES, "disable": _NAMES, "strict": "true or false", "lock": "a path"}
_team_files: dict[str, TeamFile] = {}


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in _ON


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
    """They are read as each library is imported, so a program may set variables before that."""

    # autopatch's own commands set this. They must run even if a patch of their dependencies fails.
    is_mending = False

    def __init__(self, sources: list[str] | None = None) -> None:
        self.sources = sources or entries.sources()
        self.files = _read_team_files(self.sources[1:])
        self.logs = is_on("AUTOPATCH_LOG")
        # Under -I and -E the environment may take code away, but never add any.
        enabled = "" if sys.flags.ignore_environment else os.environ.get("AUTOPATCH_ENABLE", "")
        disable = [Names(os.environ.get("AUTOPATCH_DISABLE", ""), "AUTOPATCH_DISABLE")]
        enable = [Names(enabled, "AUTOPATCH_ENABLE")]
        if "_pytest.config" in sys.modules and PYTEST_OFF in _pytest_arguments():
            # pytest loads the plugins of `-p` before ours, and an edit cannot be taken back.
            disable.append(Names("all", f"pytest {PYTEST_OFF}"))
        self.lock = _locate()[1]
        for file in self.files:
            disable.append(Names(" ".join(file.disable), f"disable in {file.path}"))
            enable.append(Names(" ".join(file.enable), f"enable in {file.path}"))
            if file.lock and not os.environ.get("AUTOPATCH_LOCK"):
                self.lock = file.lock
        self.disable = [names for names in disable if names.words]
        self.enable = [names for names in enable if names.words]
        # True: every failure stops the import. False: none does. None: `relies_on` decides.
        word = os.environ.get("AUTOPATCH_STRICT", "").strip().lower()
        self.strict = (
            word in _ON if word in _ON + _OFF else any(f.strict for f in self.files) or None
        )
        if self.is_mending:
            self.strict = False

    def relies_on(self, entry: Entry | None) -> bool:
        """Whether the failure of this patch, or with None of the lock, stops the import."""
        if self.strict is not None:
            return self.strict
        catalogue = entry and disk.parent(entry.library_folder)
        for file in self.files:
            if disk.parent(file.path) == catalogue:
                return file.strict is not False
        return bool(self.lock) and all(file.strict is not False for file in self.files)

    def disables(self, patch_id: str, kind: str | None) -> str | None:
        """The setting that turns the patch off, if any."""
        return next((names.origin for names in self.disable if names.match(patch_id, kind)), None)

    def enables(self, patch_id: str, kind: str | None) -> str | None:
        return next((names.origin for names in self.enable if names.match(patch_id, kind)), None)

    def forces(self, patch_id: str) -> str | None:
        return next((names.origin for names in self.enable if names.spell_out(patch_id)), None)


def _pytest_arguments() -> list[str]:
    return [*getattr(sys, "argv", ()), *os.environ.get("PYTEST_ADDOPTS", "").split()]


def _read_team_files(catalogues: list[str]) -> list[TeamFile]:
    paths = [f"{catalogue}{disk.SEP}{TEAM_FILE}" for catalogue in catalogues]
    for path in paths:
        if path not in _team_files and disk.exists(path):
            _team_files[path] = TeamFile(path)
    return [_team_files[path] for path in paths if path in _team_files]


class TeamFile:
    """`problem` says what is wrong with the file. The settings that can be read still hold."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.enable: list[str] = []
        self.disable: list[str] = []
        self.strict: bool | None = None
        self.lock: str | None = None
        try:
            problems = [text for item in self._table().items() if (text := self._take(*item))]
            self.problem = f"{path}: {'; '.join(problems[:8])}" if problems else ""
        except (OSError, ValueError, ImportError, RecursionError) as error:
            self.problem = f"{path} cannot be read, and none of it is in force: {error}"

    def _table(self) -> dict[str, Any]:
        if not disk.is_file(self.path):
            raise ValueError("it is not a file")
        data = disk.read(self.path, _MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES >> 20} MiB")
        lines = [line for line in data.splitlines() if line.lstrip()[:1] not in b"#"]
        if not lines:
            return {}  # `init` writes only comments, and the parser is slow to load.
        # The parser's time and memory grow with the square of a key's depth.
        if sum(line.count(b".") ** 2 for line in lines) > _MAX_DOTS**2:
            raise ValueError(f"it has a line of about {_MAX_DOTS:,} dots or more")
        if sys.version_info >= (3, 11):
            import tomllib
        else:
            import tomli as tomllib
        table: dict[str, Any] = tomllib.loads(disk.decode(data, "replace"))
        return table

    def _take(self, key: str, value: object) -> str | None:
        names = [value] if isinstance(value, str) else value
        if key not in _EXPECTED:
            return f"{key!r} is ignored; the settings are {', '.join(_EXPECTED)}, at the top level"
        if _EXPECTED[key] == _NAMES and isinstance(names, list) and set(map(type, names)) <= {str}:
            setattr(self, key, names)
        elif key == "strict" and isinstance(value, bool):
            self.strict = value
        elif key == "lock" and isinstance(value, str) and value:
            is_absolute = disk.absolute(value) == value or value[0] == "/"
            self.lock = disk.absolute(value if is_absolute else f"{disk.parent(self.path)}/{value}")
        else:
            return f"{key} is ignored; it must be {_EXPECTED[key]}"
        return None
