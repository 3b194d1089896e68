"""TOML tables whose values are checked as they are read, so that an error names its key."""

from __future__ import annotations

import sys
from typing import Any, TypeVar

from .model import PinError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_Value = TypeVar("_Value")
_TYPE_NAMES: dict[type, str] = {str: "a string", list: "an array", dict: "a table"}


class Table:
    def __init__(self, values: dict[str, Any], path: str, prefix: str = "") -> None:
        self.values = values
        self.path = path
        self._prefix = prefix

    def place(self, key: str) -> str:
        return f"{self.path}: {self._prefix}{key}"

    def string(self, key: str) -> str:
        return self._checked(key, self.values.get(key, ""), str)

    def array(self, key: str) -> list[Any]:
        return self._checked(key, self.values.get(key, []), list)

    def strings(self, key: str) -> list[str]:
        return [self._checked(f"{key}[{i}]", item, str) for i, item in enumerate(self.array(key))]

    def table(self, key: str) -> Table:
        return self._child(key, self.values.get(key, {}))

    def tables(self, key: str) -> list[Table]:
        """An array of tables. A lone table counts as an array of one."""
        if isinstance(self.values.get(key), dict):
            return [self.table(key)]
        return [self._child(f"{key}[{i}]", item) for i, item in enumerate(self.array(key))]

    def _child(self, key: str, value: object) -> Table:
        return Table(self._checked(key, value, dict), self.path, f"{self._prefix}{key}.")

    def _checked(self, key: str, value: object, expected: type[_Value]) -> _Value:
        if not isinstance(value, expected):
            raise PinError(f"{self.place(key)} should be {_TYPE_NAMES[expected]}")
        return value


def parse_toml(path: str, text: str) -> Table:
    try:
        return Table(tomllib.loads(text), path)
    except ValueError as error:
        raise PinError(f"{path} is not valid TOML: {error}") from error
    except RecursionError as error:
        raise PinError(f"{path} is nested too deeply to be parsed") from error
