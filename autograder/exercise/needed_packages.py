"""The installed packages that an exercise's own files import."""

import re
import sys
from collections.abc import Iterable
from importlib.metadata import packages_distributions
from pathlib import Path

from autograder.exercise.outside_imports import outside_imports


def needed_packages(*folders: Path | None, also: Iterable[str] = ()) -> list[str]:
    """Their names for pip. A module that is not installed here is left out."""
    imported = {name.partition(".")[0] for name in (*outside_imports(*folders), *also)}
    foreign = imported - {*sys.stdlib_module_names, "autograder", "pytest", "_pytest"}
    installed = packages_distributions() if foreign else {}
    return sorted({package for name in foreign for package in installed.get(name, ())})


def package_of(requirement: str) -> str:
    return re.sub("[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip().lower())[0])
