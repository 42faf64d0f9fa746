import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base import records
from autograder.base.errors import UsageError
from autograder.base.records import Origin, Override
from autograder.results.reports.results_file import read_results, results_json
from autograder.results.reports.spreadsheet import formula_safe, grades_csv
from tests.results.reports.samples import FROM_ZERO, MESSAGE, criterion, grade, results

TEXT = st.text(max_size=5) | st.sampled_from(["\udc80", "outcome", '"}', "\n"])
MAYBE = st.none() | st.booleans()


def several(strategy):
    return st.lists(strategy, max_size=2).map(tuple)


FINDINGS = several(st.builds(records.Finding, TEXT, TEXT, st.integers(0, 9), TEXT, TEXT))
CRITERIA = st.builds(
    records.CriterionResult,
    *(TEXT, TEXT, MAYBE, st.sampled_from(records.Outcome), st.booleans(), TEXT),
    st.none() | st.builds(records.Diagnosis, TEXT, TEXT, TEXT),
    *(TEXT, FINDINGS, several(TEXT), st.none() | st.builds(Override, TEXT, MAYBE)),
)
ORIGINS = st.builds(Origin, TEXT, TEXT, TEXT, TEXT, MAYBE, TEXT, TEXT, TEXT)
GRADES = st.builds(records.Grade, TEXT, TEXT, TEXT, several(CRITERIA), ORIGINS, FINDINGS, TEXT)
RUNS = st.builds(records.Results, TEXT, TEXT, several(GRADES), st.booleans(), *[several(TEXT)] * 3)


@given(RUNS)
def test_results_come_back_whole(tmp_path_factory, run):
    path = tmp_path_factory.getbasetemp() / "results.json"
    path.write_text("".join(results_json(run)), encoding="ascii")
    assert read_results(path) == run


def test_the_fixed_fields():
    stored = json.loads("".join(results_json(results(grade("ada", "-**"), grade("bob", "?**")))))
    ada, bob = stored["submissions"]
    fixed = {"id": "ada", "student": "Ada", "exercise": "sample", "status": "graded"}
    assert stored["format"] == 1
    assert ada.items() >= (fixed | {"stars": 1, "possible": 2, "bonus": 1}).items()
    first = {"id": "task1", "earned": False, "outcome": "failed", "message": MESSAGE}
    first |= {"hint": FROM_ZERO.hint, "mistake": "from_zero"}
    assert ada["criteria"][0].items() >= first.items()
    assert bob["status"] == "needs_attention"
    assert bob["stars"] is bob["criteria"][0]["earned"] is None


@pytest.mark.parametrize(
    "content",
    ["", "[]", "{", '{"format": 2}', '{"format": 1, "submissions": [{}]}', "[" * 100_000],
    ids=lambda content: content[:20],
)
def test_anything_else_is_refused(tmp_path, content):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(UsageError, match="results.json"):
        read_results(tmp_path / "results.json")


def rows(*grades):
    data = grades_csv(results(*grades)).encode()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_a_row_per_submission():
    corrected = criterion("task1", "-", earned=True, override=Override("Oral exam", False))
    zoe, bob = rows(
        grade(
            "zoe",
            student='Zoë "Z", Ñ',
            origin=Origin("canvas", "77", late=True),
            criteria=(corrected, criterion("task2", "-"), criterion("bonus")),
        ),
        grade("bob", "???", problem="The zip is damaged."),
    )
    assert zoe == {
        "id": "zoe",
        "student": 'Zoë "Z", Ñ',
        "site_id": "77",
        "late": "yes",
        "status": "graded",
        "stars": "1",
        "possible": "2",
        "bonus": "1",
        "task1": "1",
        "task2": "0",
        "criterion_bonus": "1",
        "overrides": "task1 earned by override: Oral exam",
        "attention": "",
    }
    assert bob["stars"] == bob["bonus"] == bob["task1"] == ""
    assert bob["attention"] == "The zip is damaged."


def test_a_formula_stays_text():
    (row,) = rows(grade("-x", "???", student="=SUM(1,2)", problem="@A1"))
    assert (row["id"], row["student"], row["attention"]) == ("'-x", "'=SUM(1,2)", "'@A1")


@given(st.text('=+-@;\t\r\n "a'))
def test_no_cell_starts_a_formula_whatever_the_list_separator(text):
    for cell in re.split("[;\t\r\n]", formula_safe(text)):
        assert not cell.lstrip(' "').startswith(tuple("=+-@"))
