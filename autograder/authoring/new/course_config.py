"""What an import needs from the `nbgrader_config.py` above a notebook, read without running it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path

from autograder.base.errors import UsageError
from autograder.exercise.notebook_release import USUAL_MARKERS, Markers

_CONFIG = "nbgrader_config.py"
_MARKER_WORDS = {"solution": "solution", "hidden_tests": "test", "mark_scheme": "mark_scheme"}
_MOST_SECONDS = 600


@dataclass(frozen=True, slots=True)
class CourseConfig:
    markers: Markers = field(default_factory=dict)
    seconds: float | None = None
    header: Path | None = None
    footer: Path | None = None


def read_course_config(folder: Path) -> CourseConfig:
    folder = folder.resolve()
    course = next(
        (each for each in (folder, *folder.parents) if (each / _CONFIG).is_file()), folder
    )
    paths = (each / _CONFIG for each in (*map(Path, reversed(jupyter_config_path())), course))
    settings = {key: (path, value) for path in paths for key, value in _assignments(path)}

    def get(ending: str, *kinds: type) -> Any:
        for key, (path, node) in reversed(settings.items()):
            if key.endswith(ending):
                if not (
                    isinstance(node, ast.Constant) and type(node.value) in (*kinds, type(None))
                ):
                    raise UsageError(
                        f"{path}: write {key} as a plain value, so that it can be read."
                    )
                return node.value
        return None

    markers = {}
    for kind, word in _MARKER_WORDS.items():
        # nbgrader spells it "delimeter".
        own = [get(f".{side}_{word}_delimeter", str) for side in ("begin", "end")]
        if any(own):
            markers[kind] = [a or b for a, b in zip(own, USUAL_MARKERS[kind], strict=True)]
    seconds = get(".Execute.timeout", int, float) or get(".ExecutePreprocessor.timeout", int, float)
    notebooks = (get(f".IncludeHeaderFooter.{part}", str) for part in ("header", "footer"))
    return CourseConfig(
        markers,
        min(seconds, _MOST_SECONDS) if seconds and seconds > 0 else None,
        *(course / each if each and (course / each).is_file() else None for each in notebooks),
    )


def _assignments(path: Path) -> Iterator[tuple[str, ast.expr]]:
    try:
        tree = ast.parse(path.read_bytes() if path.is_file() else "")
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{path} is not valid Python, so it cannot be read.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            yield from ((ast.unparse(target), node.value) for target in node.targets)
