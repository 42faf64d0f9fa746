"""The libraries that the page has: pytest, and Pyodide's standard library."""

import re
import sys
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.exercise.kit_files import files_in
from autograder.exercise.model import Exercise, is_test_module
from autograder.exercise.outside_imports import imports_of

# Each package, with its top-level modules. They are pure Python, so the installed files work.
_PYTEST = {"pytest": "pytest _pytest py"} | {
    name: name for name in ("pluggy", "iniconfig", "packaging", "pygments")
}
_UNUSED = re.compile(r"pygments/lexers/(?!(__init__|_mapping|python|diff)\.py)")
# Of the standard library, these need a window, a terminal, a network, threads or processes.
_NOT_IN_A_BROWSER = """
    asyncio concurrent curses dbm fcntl ftplib grp idlelib msvcrt multiprocessing pty pwd resource
    smtplib socket socketserver ssl subprocess termios threading tkinter tty turtle winreg winsound
"""


def pytest_files() -> Iterator[tuple[str, bytes]]:
    for module in " ".join(_PYTEST.values()).split():
        spec = find_spec(module)
        assert spec and spec.origin
        origin = Path(spec.origin)
        top = origin.parent if spec.submodule_search_locations else origin
        for path in top.rglob("*.py") if top.is_dir() else [top]:
            if not _UNUSED.match(name := path.relative_to(top.parent).as_posix()):
                yield name, path.read_bytes()


def pytest_licences() -> Iterator[tuple[str, str]]:
    for each in map(distribution, _PYTEST):
        texts = (f.read_text("utf-8") for f in each.files or () if f.name.startswith("LICENSE"))
        yield f"{each.name} {each.version}", "\n".join(texts)


def refuse_missing_libraries(exercise: Exercise) -> None:
    """Check the handout's imports and the solution's. The hidden tests never run in the page."""
    files = [path for path in files_in(exercise.folder) if path.suffix == ".py"]
    own = {name for path in files for name in (path.stem, path.parent.name)}
    if exercise.solutions:
        files += filter(Path.is_file, (exercise.solutions / stub.path for stub in exercise.stubs))
    there = {*sys.stdlib_module_names - {*_NOT_IN_A_BROWSER.split()}, "autograder", "pytest"}
    for path in files:
        # A test's `subprocess` runs the student's script within the one interpreter.
        allowed = there | own | ({"subprocess"} if is_test_module(path.name) else set())
        if missing := sorted({name.partition(".")[0] for name in imports_of(path)} - allowed):
            raise UsageError(
                f"{exercise.name} cannot run in a browser: {path} imports {listing(missing)}, which"
                " the page does not have. Hand it out without --browser."
            )
