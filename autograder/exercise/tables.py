"""Strict reading of an author's TOML file: each complaint names the file and the key."""

import difflib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from autograder.errors import UsageError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # pytest brings it along, so a handout has it too.

T = TypeVar("T")
_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text: save it as UTF-8.") from error


def suggestion(word: str, choices: Iterable[str]) -> str:
    near = difflib.get_close_matches(word, list(choices), n=1)
    return f" (did you mean `{near[0]}`?)" if near else ""


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    values: dict[str, Any]
    where: str = ""

    @classmethod
    def read(cls, path: Path) -> "Table":
        try:
            return cls(path, tomllib.loads(read_text(path)))
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{path} is not valid TOML: {error}.") from error

    def refuse(self, key: str, complaint: str) -> NoReturn:
        raise UsageError(f"{self.path}: key `{key}`{self.where} {complaint}.")

    def allow_only(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                self.refuse(key, f"is unknown{suggestion(key, keys)}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        value = self.values.get(key, default)
        if value is None:
            self.refuse(key, "is missing")
        if type(value) is not kind:
            self.refuse(key, f"must be {_TYPE_NAMES[kind]}")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of texts; a single text counts as a list of one."""
        value = self.values.get(key, [])
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            self.refuse(key, "must be a list of texts in quotes")
        return tuple(values)

    def table(self, key: str) -> "Table":
        return Table(self.path, self.get(key, dict, {}), f" of `{key}`{self.where}")

    def tables(self, key: str) -> list["Table"]:
        """The `[[key]]` entries, each with an `id` of its own."""
        entries = self.get(key, list, [])
        if not all(isinstance(entry, dict) for entry in entries):
            self.refuse(key, f"must be written as [[{key}]] tables")
        tables = [
            Table(self.path, entry, f" of {key} entry `{entry.get('id', number)}`")
            for number, entry in enumerate(entries, 1)
        ]
        ids = [table.get("id", str) for table in tables]
        for table, entry_id in zip(tables, ids, strict=True):
            if ids.count(entry_id) > 1:
                table.refuse("id", "is used twice")
        return tables
