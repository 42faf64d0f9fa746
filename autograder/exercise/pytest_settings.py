"""Read pytest's settings from whichever of its usual files holds them."""

import argparse
import configparser
import shlex
from pathlib import Path
from typing import Any

from autograder.base.errors import UsageError
from autograder.exercise.model import Exercise
from autograder.exercise.tables import TomlTable, read_text

# In pytest's own order, each with the section or the table that holds the settings.
_FILES = {
    "pytest.toml": "pytest",
    "pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
# The options in `addopts` that can change a verdict. Others, such as `--cov`, may not exist here.
_DECIDING_OPTIONS = ("-W", "-m", "-k", "-o", "--deselect")


def pytest_settings(*folders: Path | None) -> dict[str, str]:
    """Those in the first folder that has any, as they would be written in a `pytest.ini`."""
    paths = (folder / name for folder in folders if folder for name in _FILES)
    for path in filter(Path.is_file, paths):
        try:
            if settings := _read(path):
                settings["addopts"] = _deciding_options(settings.get("addopts", ""))
                settings.pop("required_plugins", None)  # Plugins are loaded if a suite uses them.
                return {key: value for key, value in settings.items() if value}
        except (configparser.Error, ValueError) as error:
            raise UsageError(f"{path} cannot be read: {error}") from error
    return {}


def suite_settings(exercise: Exercise) -> dict[str, str]:
    return pytest_settings(exercise.solutions, exercise.folder, shared_folder(exercise))


def shared_folder(exercise: Exercise) -> Path | None:
    """`solutions/`, if pytest would take its settings, and so its `conftest.py`, from there."""
    if not exercise.solutions or any((exercise.solutions / name).exists() for name in _FILES):
        return None
    above = exercise.solutions.parent
    return above if any((above / name).exists() for name in _FILES) else None


def conftest_files(exercise: Exercise) -> list[Path]:
    folders = filter(None, (shared_folder(exercise), exercise.solutions, exercise.folder))
    return [path for folder in folders if (path := folder / "conftest.py").is_file()]


def as_ini(settings: dict[str, str]) -> str:
    """The text of a `pytest.ini` with these settings, which also knows the mark `criterion`."""
    marks = {"criterion", *settings.get("markers", "").splitlines()} - {""}
    settings = settings | {"markers": "\n".join(sorted(marks))}
    lines = (f"{key} = {value}" for key, value in settings.items() if value)
    return "\n".join(["[pytest]", *(line.replace("\n", "\n    ") for line in lines), ""])


def _read(path: Path) -> dict[str, str]:
    section = _FILES[path.name]
    if path.suffix == ".toml":
        table: Any = TomlTable.read(path).values
        for key in section.split("."):
            table = table.get(key, {})
        return {k: _as_text(k, value) for k, value in table.get("ini_options", table).items()}
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#")
    parser.read_string(read_text(path), path.name)
    return dict(parser[section]) if section in parser else {}


def _as_text(key: str, value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return (shlex.join if key == "addopts" else "\n".join)(map(str, value))


def _deciding_options(addopts: str) -> str:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for option in _DECIDING_OPTIONS:
        parser.add_argument(option, dest=option, action="append", nargs="?", default=[])
    found, _ = parser.parse_known_args(shlex.split(addopts))
    pairs = ((option, value) for option, values in vars(found).items() for value in values)
    return shlex.join(word for pair in pairs if pair[1] for word in pair)
