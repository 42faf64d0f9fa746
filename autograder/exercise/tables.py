"""An author's TOML files. Reading is strict, and each error names the file and the key."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from autograder.base.errors import UsageError
from autograder.base.phrases import suggestion

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # pytest depends on it, so the self-check has it too.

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


def toml_lines(values: Mapping[str, object]) -> Iterator[str]:
    """`key = value` for each value that is not empty. JSON's escapes are TOML's too."""
    for key, value in values.items():
        if value:
            line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
            is_long = len(line) > 100 and isinstance(value, list)
            yield f"{key} = {json.dumps(value, ensure_ascii=False, indent=4)}" if is_long else line


@dataclass(frozen=True, slots=True)
class TomlTable:
    path: Path
    values: dict[str, Any]
    where: str = ""

    @classmethod
    def read(cls, path: Path) -> "TomlTable":
        text = read_text(path)
        try:
            return cls(path, tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            line = _line_of(error, text)
            raise UsageError(f"{path} is not valid TOML: {error}{line}.") from error

    def refuse(self, key: str, complaint: str) -> NoReturn:
        raise UsageError(f"{self.path}: key `{key}`{self.where} {complaint}.")

    def allow_only(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                advice = suggestion(key, keys) or f" (the keys here are {', '.join(keys)})"
                self.refuse(key, f"is unknown{advice}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """Without a default the key is needed, and must not be blank."""
        value = self.values.get(key, default)
        if value is None:
            self.refuse(key, "is missing")
        if type(value) is not kind:
            self.refuse(key, f"must be {_TYPE_NAMES[kind]}")
        if default is None and (value == [] or not str(value).strip()):
            self.refuse(key, "is empty")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of distinct strings. A single string counts as a list of one."""
        value = self.values.get(key, [])
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            self.refuse(key, "must be a list of strings in quotes")
        for item in values:
            if not item.strip():
                self.refuse(key, "has an empty string")
            if values.count(item) > 1:
                self.refuse(key, f"has `{item}` twice")
        return tuple(values)

    def table(self, key: str) -> "TomlTable":
        return TomlTable(self.path, self.get(key, dict, {}), f" of `{key}`{self.where}")

    def entries(self, key: str) -> list["TomlTable"]:
        """The `[[key]]` entries. Error messages name each by its `id`, or else by its number."""
        entries = self.values.get(key, [])
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            self.refuse(key, f"must be written as [[{key}]] tables")
        names = (f"`{each['id']}`" if each.get("id") else n for n, each in enumerate(entries, 1))
        return [
            TomlTable(self.path, entry, f" of {key} entry {name}")
            for entry, name in zip(entries, names, strict=True)
        ]

    def tables(self, key: str) -> list["TomlTable"]:
        """The `[[key]]` entries, each with an `id` of its own."""
        tables = self.entries(key)
        ids = [table.get("id", str) for table in tables]
        for table, entry_id in zip(tables, ids, strict=True):
            if not re.fullmatch(r"\w[\w.-]*", entry_id):
                table.refuse("id", "must be one word, of letters, digits, `_`, `-` and `.`")
            if ids.count(entry_id) > 1:
                table.refuse("id", "is used twice")
        return tables


def _line_of(error: Exception, text: str) -> str:
    """Quote the line that the parser names, with advice on curly quotes and no-break spaces."""
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
    curly = "; its curly quotes must be straight ones" if re.search(r"[=,\[] *[“”‘’]", line) else ""
    space = "; its no-break space must be a plain one" * ("\xa0" in line)
    return f", in `{line[:60]}`{curly}{space}" if line else ""
