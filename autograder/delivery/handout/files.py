"""The contents of a handout, by relative path."""

import json
import re
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.packing import zip_bytes
from autograder.delivery.handout.authors_notebook import with_self_check
from autograder.delivery.handout.engine import engine_files
from autograder.exercise.kit_files import files_in
from autograder.exercise.model import Exercise

CHECKER = "_checker"
CHECKER_FILE = "self-check.dat"  # Not `.zip`, or intake would unpack it as a student's work.

# A criterion's `tests` key. It names hidden tests, and the self-check does not read it.
_TESTS_KEY = re.compile(
    rb"""(?m)^[ \t]*tests *= *("[^"]*"|'[^']*'|\[("[^"]*"|'[^']*'|#.*\n|[\s,])*]).*\n?"""
)
_PYTEST_INI = f"""\
[pytest]
addopts = --tb=short --ignore={CHECKER}
pythonpath = .{{}}
markers =
    criterion: the star that a test counts for
"""


def handout_files(exercise: Exercise) -> dict[str, bytes]:
    """The whole handout. An exercise may bring a `pytest.ini` of its own."""
    own = exercise_files(exercise)
    for path in own:
        if path.partition("/")[0].lower() in ("check.py", CHECKER):
            raise UsageError(f"Rename {exercise.folder / path}: the self-check needs that name.")
    own.pop(exercise.rules, None)  # Only the self-check can run it.
    launcher = Path(__file__).with_name("check.py").read_bytes()
    # Python imports from the checker's archive what the examples need of `autograder.testing`.
    helpers = f" {CHECKER}/{CHECKER_FILE}" * ("autograder" in exercise.examples.text)
    added = {"check.py": launcher, "pytest.ini": _PYTEST_INI.format(helpers).encode()}
    added[f"{CHECKER}/{CHECKER_FILE}"] = packed = packed_checker(exercise)
    if exercise.notebook:
        del added["pytest.ini"]
        own[exercise.notebook.path.name] = with_self_check(exercise, packed, sorted(own))
    return dict(sorted((added | own).items()))


def packed_checker(exercise: Exercise) -> bytes:
    """A zip with the grader's code in `autograder/`, and the exercise in `exercises/NAME/`.

    The self-check reads this copy of the exercise, so a student's edits cannot change it.
    """
    files = dict(engine_files())
    for path, content in exercise_files(exercise).items():
        if path != "README.md":
            files[f"exercises/{exercise.name}/{path}"] = content
    if notebook := exercise.notebook:
        release = json.dumps(notebook.release()).encode()
        files[f"exercises/{exercise.name}/{notebook.path.name}"] = release
    return zip_bytes(files)


def exercise_files(exercise: Exercise) -> dict[str, bytes]:
    hidden = exercise.solutions.parent.resolve() if exercise.solutions else None
    files = {}
    for path in files_in(exercise.folder):
        if hidden and path.resolve().is_relative_to(hidden):
            raise UsageError(f"{path} is a link into the solutions, so it cannot be handed out.")
        files[path.relative_to(exercise.folder).as_posix()] = path.read_bytes()
    return files | {"rubric.toml": _TESTS_KEY.sub(b"", files["rubric.toml"])}
