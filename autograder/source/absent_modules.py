"""Tell a package that the grader lacks from an import that the student got wrong."""

import builtins
import collections
import difflib
import functools
import importlib.util
import itertools
import math
import random
import re
import sys
import typing
from pathlib import PurePosixPath

from autograder.exercise.model import loose
from autograder.source.definitions import module_name
from autograder.source.program import Program

# Packages that students use. Some look like a misspelling, and some are installed by another name.
_KNOWN = """arrow attr attrs beartype colorama colored cowsay cytoolz emoji faker funcy hypothesis
    icecream ipdb ipywidgets loguru matplotlib mock more_itertools mypy networkx nose numpy pandas
    plotly polars pydantic pydash pygame pyinputplus pyrsistent pytz regex requests returns rich
    scipy seaborn simplejson sympy tabulate termcolor toolz tqdm typeguard typer typing_extensions
    ujson"""
_INSTALLED_AS = {name: name for name in _KNOWN.split()} | {
    "IPython": "ipython",
    "PIL": "pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_C_PARTS = {"tkinter": "_tkinter", "turtle": "_tkinter", "curses": "_curses", "sqlite3": "_sqlite3"}
_OWN_FILE = re.compile(r"my_\w+|(my)?(help|util|function|main|solution|task|homework|exercise)\w*")
_OFTEN_IMPORTED_FROM = (builtins, collections, functools, itertools, math, random, typing)


def lacks_module(name: str, program: Program) -> bool:
    """Whether `name` is not installed here, but may be a real package on the student's machine."""
    if (
        not name
        or _C_PARTS.get(name, name) in sys.modules
        or any(name == module_name(e.file) for e in program.files)
    ):
        return False
    files = (*(each.file for each in program.files), *program.exercise.handout_files)
    own = {part.removesuffix(".py") for file in files for part in PurePosixPath(file.path).parts}
    own |= {PurePosixPath(file.path).stem for file in files}
    if loose(name) in map(loose, own) or _is_installed(_C_PARTS.get(name, name)):
        return False
    if name in _INSTALLED_AS or name in sys.stdlib_module_names:
        return True
    is_function = any(hasattr(module, name) for module in _OFTEN_IMPORTED_FROM)
    if is_function or program.exercise.target_for(name) or _OWN_FILE.fullmatch(name.lower()):
        return False
    modules = (*own, *sys.stdlib_module_names, *_INSTALLED_AS, "pytest")
    return not any(
        _is_misspelling(name.lower(), each.lower()) for each in modules if each[0] != "_"
    )


def cure_for(name: str) -> str:
    if sys.platform == "emscripten":
        return f"This page cannot install anything, so solve it without {name}"
    if name in sys.stdlib_module_names:
        return f"Grade with a Python that has {name}"
    if name in _INSTALLED_AS:
        return f"Install {_INSTALLED_AS[name]}, and grade again"
    # The student chose this name, and anybody can publish a package under it.
    return f"Install {name} if it is a package that you trust, or ask for the file, and grade again"


def _is_installed(name: str) -> bool:
    try:
        return name in sys.modules or importlib.util.find_spec(name) is not None
    except (ImportError, ValueError):
        return False


def _is_misspelling(name: str, intended: str) -> bool:
    if abs(len(name) - len(intended)) > 2:
        return False
    differences = sum(one != other for one, other in itertools.zip_longest(name, intended))
    is_swap = differences == 2 and sorted(name) == sorted(intended)
    is_close = difflib.SequenceMatcher(None, name, intended).ratio() >= 0.8
    return is_swap or is_close or (differences == 1 and len(name) > 3)
