"""Messages give the smallest failing call, and hints name only mistakes that were seen."""

import pytest

from tests.kit import changed, criterion, grade_all, reference

TEAM = reference("classes")["team.py"]


def values(body, name="values"):
    return changed(card_values=f"def {name}(card):\n    {body}\n")


# The submission, the end of its message for task2b, and the diagnosis.
TWENTY_ONE = {
    "prints": (
        values("print([card])"),
        "values(2) returned None, expected [2]",
        "prints_instead_of_returning",
    ),
    "silent": (values("[card]"), "values(2) returned None, expected [2]", "forgotten_return"),
    "text": (values("return [str(card)]"), "returned ['2'], expected [2]", "string_for_number"),
    "misspelt": (
        values("return [card]", "valeus"),
        "values was not found in your files",
        "misspelt_name",
    ),
    "typo": (values("return [cardd]"), "is not defined (card_values.py, line 2)", "misspelt_name"),
    "stub": (
        values("raise NotImplementedError"),
        "not written yet (card_values.py, line 1)",
        "stub_left",
    ),
    "syntax": (values("return [card"), "was never closed (card_values.py, line 2)", "syntax_error"),
    "unknown": (values("return [card, 77]"), "values(2) returned [2, 77], expected [2]", None),
}


@pytest.fixture(scope="module")
def grades():
    return grade_all({name: case[0] for name, case in TWENTY_ONE.items()})


@pytest.mark.parametrize("name", TWENTY_ONE)
def test_a_beginners_slip_gets_its_message_and_hint(grades, name):
    _, ending, mistake = TWENTY_ONE[name]
    result = criterion(grades[name], "task2b")
    assert result.message.endswith(ending)
    assert (result.diagnosis and result.diagnosis.id) == mistake
    assert bool(result.next_step) == (mistake is None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def get_name(self)", "def get_name()"),
        ("return self.year", "return year"),
    ],
)
def test_a_missing_self_is_named(old, new):
    assert old in TEAM
    grade = grade_all({"ada": changed("classes", team=TEAM.replace(old, new))}, "classes")["ada"]
    assert criterion(grade, "team").diagnosis.id == "missing_self"


def test_a_misspelt_method_is_named():
    team = TEAM.replace("def get_city", "def get_cty")
    result = criterion(grade_all({"ada": changed("classes", team=team)}, "classes")["ada"], "team")
    assert result.message == "Team has no method get_city"
    assert "`get_cty`" in result.diagnosis.hint
