"""Make an author's notebook and students' copies of it, import the one and grade the others."""

import json
from copy import deepcopy

import autograder
from autograder.authoring.new.from_notebook import draft_from_notebook
from autograder.authoring.new.kit_folders import write_files as write_kit
from autograder.exercise.notebook_release import released
from tests.folders import write_files

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def cell(kind, name, text):
    """`kind` is given, plain, answer, text or written, or the points of a test cell."""
    is_test, is_answer = not isinstance(kind, str), kind in ("answer", "written")
    marks = {"schema_version": 3, "grade_id": name, "task": False, "solution": is_answer}
    marks |= {"grade": is_test or kind == "written", "locked": not is_answer}
    marks |= {"points": kind if is_test else 2} if marks["grade"] else {}
    metadata = {} if kind in ("plain", "text") else {"nbgrader": marks}
    common = {"id": name, "source": text, "metadata": metadata}
    if kind in ("text", "written"):
        return common | {"cell_type": "markdown"}
    return common | {"cell_type": "code", "outputs": [], "execution_count": None}


def notebook(cells):
    return {"cells": list(cells), "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 5}


def source(cells):
    return notebook(cell(*each) for each in cells)


def handed_in(cells, answers=(), after=(), deleted=(), copied=(), bare=False, **_):
    """The release with the author's answers, but for those in `answers`."""
    own, result = {n: t for k, n, t in cells if k in ("answer", "written")} | dict(answers), []
    for each in released(source(cells), {})["cells"]:
        name = each["id"]
        result += [each | {"source": own.get(name, each["source"])}] * (name not in deleted)
        result += [cell("plain", f"after-{name}", after[name])] if name in after else []
    for name in copied:
        result.append(deepcopy(next(e for e in result if e["id"] == name)) | {"id": f"{name}-2"})
    return notebook(each | {"metadata": {}, "id": ""} if bare else each for each in result)


def imported(folder, cells, files=()):
    """The kit, without the audit that `grade new` adds."""
    write_files(folder / "source", {"hw.ipynb": json.dumps(source(cells)), **dict(files)})
    draft = draft_from_notebook(folder / "source/hw.ipynb", "hw")
    write_kit("hw", folder / "kit", draft.files("hw"))
    return folder / "kit"


def graded(folder, cells, students, files=(), seconds=None):
    kit = imported(folder, cells, files)
    if seconds:
        rubric = kit / "exercises/hw/rubric.toml"
        rubric.write_text(f"seconds = {seconds}\n{rubric.read_text()}")
    for name, student in students.items():
        work = {student.get("file", "hw.ipynb"): json.dumps(handed_in(cells, **student))}
        write_files(folder / "class" / name, work | student.get("files", {}))
    results = autograder.grade(folder / "class", kit=kit, jobs=1, take_as="class")
    return {grade.student: grade for grade in results.grades}


def points_of(grade):
    return [each.points for each in grade.criteria if not each.is_manual]
