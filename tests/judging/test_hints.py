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


def in_classes(file, old, new):
    text = reference("classes")[file]
    assert old in text
    return reference("classes") | {file: text.replace(old, new)}


ONE_TEST = "from team import Team\n\n" + "def test_it():\n    assert Team('a', 1, 'b').{}\n\n"
# The submission, the criterion, the diagnosis, and the text of a line that must be marked.
NAMES_AND_BRACKETS = {
    "method_not_called": (
        in_classes("deck.py", "if not self.cards:", "if self.get_length == 0:"),
        "deck_dealing",
        "forgotten_brackets",
        "self.get_length == 0",
    ),
    "attribute_hides_method": (
        in_classes("team.py", "self.city = city", "self.get_city = city"),
        "team",
        "hidden_method",
        "self.get_city = city",
    ),
    "name_hides_built_in": (
        in_classes("blackjack_hand.py", "class BlackjackHand", "sum = 0\n\n\nclass BlackjackHand"),
        "hand",
        "hidden_function",
        "sum = 0",
    ),
    "test_without_brackets": (
        changed("classes", test_mine=ONE_TEST.format("get_name")),
        "has_tests",
        "not_called",
        ".get_name",
    ),
    "tests_of_one_name": (
        changed(
            "classes",
            test_mine="".join(
                map(ONE_TEST.format, ["get_year() == 1", "get_wins() == 0", "get_name() == 'a'"])
            ),
        ),
        "has_tests",
        "tests_of_one_name",
        "def test_it",
    ),
}


@pytest.fixture(scope="module")
def classes_grades():
    return grade_all({name: case[0] for name, case in NAMES_AND_BRACKETS.items()}, "classes")


@pytest.mark.parametrize("name", NAMES_AND_BRACKETS)
def test_a_hidden_name_or_missing_brackets_are_named_at_their_line(classes_grades, name):
    files, lost, mistake, code = NAMES_AND_BRACKETS[name]
    result = criterion(classes_grades[name], lost)
    assert result.diagnosis.id == mistake
    assert any(code in files[each.file].splitlines()[each.line - 1] for each in result.findings)


def test_the_next_step_is_not_about_another_function_of_the_star():
    work = {"text": "str(value > 21)", "other": "value > 30"}
    grades = grade_all(
        {
            name: changed(bust=f"def is_bust(value):\n    return {code}\n")
            for name, code in work.items()
        }
    )
    assert criterion(grades["text"], "task2c").diagnosis.id == "string_for_truth"
    assert not criterion(grades["other"], "task2c").next_step
