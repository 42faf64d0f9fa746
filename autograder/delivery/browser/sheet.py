"""The task sheet as HTML, and the page's list of tasks."""

import base64
import mimetypes
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt

from autograder.delivery.selfcheck.progress_text import task_name
from autograder.exercise.model import Criterion, Exercise, is_test_module
from autograder.exercise.sheet import is_about, read_sheet, split_sheet

# This part of a sheet is about installing Python, so the page shows it collapsed.
_INSTALLING = re.compile(r"<h3>(On your own computer)</h3>(.*?)(?=<h3>|\Z)", re.DOTALL)


def sections_html(exercise: Exercise, files: Mapping[str, bytes]) -> Iterator[str]:
    """HTML in the sheet is shown as text. Pictures among `files` are embedded in the page."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    sheet = read_sheet(exercise)
    links: dict[str, Any] = {}
    markdown.parse(sheet, links)  # One section may use a link that another defines.
    for section in split_sheet(sheet):
        tokens = markdown.parse(section, links)
        for image in (each for token in tokens for each in token.children or ()):
            if (path := unquote(str(image.attrGet("src"))).removeprefix("./")) in files:
                content = base64.b64encode(files[path]).decode()
                image.attrSet("src", f"data:{mimetypes.guess_type(path)[0]};base64,{content}")
        html = markdown.renderer.render(tokens, markdown.options, links)
        yield _INSTALLING.sub(r"<details><summary>\1</summary>\2</details>", html)


def tasks_of(exercise: Exercise) -> Iterator[dict[str, object]]:
    """Each task with its section of the sheet, its files and its stars."""
    sections = split_sheet(read_sheet(exercise))
    for task in dict.fromkeys(each.task_or_id for each in exercise.criteria):
        criteria = [each for each in exercise.criteria if each.task_or_id == task]
        yield {
            "id": task,
            "name": task_name(criteria[0]),
            "section": next((n for n, text in enumerate(sections) if is_about(text, task)), None),
            "files": [path for each in criteria for path in _files_for(each, exercise)],
            "stars": [_star(each) for each in criteria],
        }


def _star(criterion: Criterion) -> dict[str, object]:
    return {
        "id": criterion.id,
        "title": criterion.title,
        "hints": criterion.hints,
        "isManual": criterion.kind.is_manual,
    }


def _files_for(criterion: Criterion, exercise: Exercise) -> list[str]:
    if criterion.kind.judges_own_tests:
        return [stub.path for stub in exercise.stubs if is_test_module(stub.path)]
    modules = (f"{exercise.targets[name].module}.py" for name in criterion.targets)
    return [*modules, *criterion.scripts]
