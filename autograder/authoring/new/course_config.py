"""What an import needs from nbgrader's config files, which are read without running them."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.delivery.nbgrader.course_settings import config_files
from autograder.exercise.notebook_release import USUAL_MARKERS, Markers

_UNREADABLE = object()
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
    above = (folder, *folder.parents)
    course = next((e for e in above if any(p.parent == e for p in config_files(e))), folder)
    paths = (each for path in config_files(course) for each in _with_included(path))
    settings = [(path, *each) for path in paths for each in _settings_in(path).items()]

    def get(ending: str, *kinds: type) -> Any:
        for path, key, value in reversed(settings):
            if key.endswith(ending):
                if value is None or type(value) in kinds:
                    return value
                raise UsageError(f"{path}: write {key} as a plain value, so that it can be read.")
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


def _settings_in(path: Path) -> dict[str, object]:
    """By a name such as `c.Execute.timeout`. A value that is computed is `_UNREADABLE`."""
    try:
        if path.suffix == ".json":
            sections = json.loads(path.read_bytes()).items()
            return {f".{s}.{k}": own[k] for s, own in sections if type(own) is dict for k in own}
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, AttributeError) as error:
        raise UsageError(f"{path} is not a valid config file, so it cannot be read.") from error
    assignments = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    pairs = [(ast.unparse(target), each.value) for each in assignments for target in each.targets]
    settings: dict[str, object] = {}
    for key, value in pairs:
        settings[key] = _UNREADABLE
        with suppress(ValueError, TypeError):
            settings[key] = ast.literal_eval(value)
    assigned = sum(key.endswith("_delimeter") for key, _ in pairs)
    if ast.unparse(tree).count("_delimeter") > assigned:
        raise UsageError(
            f"{path} sets a marker in a way that cannot be read without running it. Write each"
            ' like this: c.ClearHiddenTests.begin_test_delimeter = "BEGIN HIDDEN TESTS"'
        )
    return settings


def _with_included(path: Path) -> list[Path]:
    names = re.findall(r"""(?m)^[^#\n]*load_subconfig\(['"](.*?)['"]""", decode(path.read_bytes()))
    return [*(each for name in names if (each := path.parent / name).is_file()), path]
