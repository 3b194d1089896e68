"""`autopatch.toml`: a team's choices, which travel with its patches."""

from __future__ import annotations

import sys

from .._base import disk
from .._base.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 1 << 20
_NAMES = "a list of names"
_EXPECTED = {"enable": _NAMES, "disable": _NAMES, "strict": "true or false", "lock": "a path"}


class TeamFile:
    """`problem` says what is wrong with it. The settings that can be understood still hold."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.enable: list[str] = []
        self.disable: list[str] = []
        self.strict = False
        self.lock: str | None = None
        try:
            problems = [text for item in self._table().items() if (text := self._take(*item))]
            self.problem = problems and f"{path}: {'; '.join(problems)}"
        except (OSError, ValueError, ImportError, RecursionError) as error:
            self.problem = f"{path} cannot be read, and none of it is in force: {error}"

    def _table(self) -> dict[str, Any]:
        if not disk.is_file(self.path):
            raise ValueError("it is not a file")
        data = disk.read(self.path, MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
        text = decode(data, "replace")
        if all(line.lstrip()[:1] in "#" for line in text.splitlines()):
            return {}  # as `init` writes it; the parser is slow to load
        if sys.version_info >= (3, 11):
            import tomllib
        else:
            import tomli as tomllib
        table: dict[str, Any] = tomllib.loads(text)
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
