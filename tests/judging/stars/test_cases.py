"""Each case is the file's [base] submission with changes, and the stars that it must lose.

lost    = the criteria that it must not earn; "all" for every one
edit    = [[file, old text, new text], ...]
files   = {file = text}, added or replaced
without = files to leave out; "all" for every file of the base
mistake = the diagnosis that it must get, if given
"""

from functools import cache
from pathlib import Path

import pytest

from autograder.exercise.tables import TomlTable
from tests.kit import grade_all, lost

FILES = {
    path.stem: TomlTable.read(path).values for path in sorted(Path(__file__).parent.glob("*.toml"))
}
CASES = [
    pytest.param(name, case, marks=[pytest.mark.slow] * (spec["exercise"] == "classes"))
    for name, spec in FILES.items()
    for case in spec["cases"]
]


def files_of(base, case):
    without = case.get("without", [])
    files = {path: text for path, text in base.items() if without != "all" and path not in without}
    files |= case.get("files", {})
    for path, old, new in case.get("edit", []):
        assert old in files[path], f"{path} does not hold {old!r}"
        files[path] = files[path].replace(old, new)
    return files


@cache
def grades_of(name):
    spec = FILES[name]
    work = {student: files_of(spec["base"], case) for student, case in spec["cases"].items()}
    return grade_all(work, spec["exercise"])


@pytest.mark.parametrize(("name", "student"), CASES)
def test_a_case_loses_exactly_its_stars(name, student):
    spec, grade = FILES[name], grades_of(name)[student]
    case = spec["cases"][student]
    messages = [result.message for result in grade.criteria if not result.earned]
    assert lost(grade) == set(spec["criteria"] if case["lost"] == "all" else case["lost"]), messages
    assert grade.status == "graded"
    assert all(messages)
    diagnoses = {result.diagnosis.id for result in grade.criteria if result.diagnosis}
    if "mistake" in case:
        assert case["mistake"] in diagnoses if case["mistake"] else not diagnoses, messages
    for result in grade.criteria:
        if result.outcome in ("failed", "crashed", "timed_out"):
            assert any(finding.line for finding in result.findings), result.message
    if not case["lost"]:
        assert not diagnoses
