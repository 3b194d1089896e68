"""TOML, JSON and YAML. Values are checked as they are read, so that an error names its key."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from .model import PinError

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
        return self.child(key, self.values.get(key, {}))

    def tables(self, key: str) -> list[Table]:
        """An array of tables. A lone table counts as an array of one."""
        if isinstance(self.values.get(key), dict):
            return [self.table(key)]
        return [self.child(f"{key}[{i}]", item) for i, item in enumerate(self.array(key))]

    def children(self) -> list[tuple[str, Table]]:
        """Of a table of tables."""
        return [(key, self.table(key)) for key in self.values]

    def child(self, key: str, value: object) -> Table:
        return Table(self._checked(key, value, dict), self.path, f"{self._prefix}{key}.")

    def _checked(self, key: str, value: object, expected: type[_Value]) -> _Value:
        if not isinstance(value, expected):
            raise PinError(f"{self.place(key)} should be {_TYPE_NAMES[expected]}")
        return value


def parse_toml(path: str, text: str) -> Table:
    if sys.version_info >= (3, 15):  # Before that, only tomli reads TOML 1.1, as uv does.
        import tomllib
    else:
        import tomli as tomllib

    return _parse(path, text, "TOML", tomllib.loads, ValueError)


def parse_json(path: str, text: str) -> Table:
    return _parse(path, text, "JSON", json.loads, ValueError)


def parse_yaml(path: str, text: str) -> Table:
    import yaml

    # These make nothing but strings, lists and dicts, so the version 2.10 keeps its zero.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return _parse(path, text, "YAML", lambda text: yaml.load(text, loader), yaml.YAMLError)


def _parse(
    path: str, text: str, language: str, loads: Callable[[str], Any], refusal: type[Exception]
) -> Table:
    """A document that is no table becomes the `items` of one."""
    try:
        values = loads(text)
    except RecursionError as error:
        raise PinError(f"{path} is nested too deeply to be parsed") from error
    except refusal as error:
        raise PinError(f"{path} is not valid {language}: {' '.join(str(error).split())}") from error
    return Table(values if isinstance(values, dict) else {"items": values}, path)
