"""What users stored with format 1 must always open. Never regenerate the files in `format_1/`."""

import json
import shutil
from pathlib import Path

import autograder
from autograder.results.reports.results_file import results_json
from tests.kit import reference, write_class

STORED = Path(__file__).parent / "format_1"


def is_part_of(old, new):
    if isinstance(old, dict):
        return all(key in new and is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def test_stored_results_open_whole():
    results = autograder.read_results(STORED / "results.json")
    assert [(grade.id, grade.stars) for grade in results.grades] == [("ada", 9), ("bo", None)]
    again = json.loads("".join(results_json(results)))
    assert is_part_of(json.loads((STORED / "results.json").read_text()), again)


def test_stored_overrides_apply_and_stored_results_are_compared(tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(STORED / "results.json", tmp_path / "out")
    folder = write_class(tmp_path / "class", {"ada": reference(), "bo": reference()})
    results = autograder.grade(folder, out=tmp_path / "out", overrides=STORED / "overrides.csv")
    assert [(grade.stars, grade.bonus) for grade in results.grades] == [(10, 0), (10, 1)]
    assert [change.split(":")[0] for change in results.changes] == ["ada", "bo"]


def test_a_stored_kit_is_graded():
    (grade,) = autograder.grade(STORED / "kit/solutions/words", kit=STORED / "kit").grades
    assert grade.stars == grade.possible == 3


def test_the_public_names_stay():
    assert set(autograder.__all__) >= {
        *("grade", "read_results", "make_sample_class", "find_reassignments", "UsageError"),
        *("Results", "Grade", "CriterionResult", "Outcome", "Finding", "Diagnosis"),
        *("Override", "Origin"),
    }
    assert all(getattr(autograder, name) for name in autograder.__all__)
