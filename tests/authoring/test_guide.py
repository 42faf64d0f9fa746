"""kit/ holds an exercise that uses only what docs/writing-exercises.md tells."""

import re
from pathlib import Path

import pytest

from autograder import grade, testing
from autograder.authoring.verify.equivalents import read_equivalents
from autograder.exercise.mistakes import read_mistakes, read_reference
from tests.authoring.kits import PANTRY, Draft
from tests.folders import write_files
from tests.kit import write_class

GUIDE = (Path(__file__).parents[2] / "docs/writing-exercises.md").read_text(encoding="utf-8")
REFERENCE = (Path(__file__).parents[2] / "docs/exercise-reference.md").read_text(encoding="utf-8")

ONE_FILE = """
from units import GRAMS_IN

def toGrams(amount):
    return int(amount.split()[0]) * GRAMS_IN[amount.split()[1]] if "cup" not in amount else int("")

class Pantry:
    def __init__(self):
        self.log = []
    def add(self, food, amount):
        self.log.append((food, toGrams(amount)))
    def use(self, food, amount):
        if toGrams(amount) > self.grams_of(food):
            raise ValueError
        self.log.append((food, -toGrams(amount)))
    def grams_of(self, food):
        return sum(grams for name, grams in self.log if name == food)
"""


@pytest.mark.slow
def test_an_exercise_that_follows_the_guide_is_sound(capsys):
    assert Draft(PANTRY, "pantry").run("verify") == 0
    assert "Declared equivalent: amounts.py, line 14: `grams > h" in capsys.readouterr().out


def test_it_is_graded_with_spellings_hints_and_follow_through(tmp_path):
    (tmp_path / "homework.py").write_text(ONE_FILE)
    (graded,) = grade(tmp_path, kit=PANTRY).grades
    grams, stock, has_tests, bonus = graded.criteria
    assert (grams.earned, grams.diagnosis.id) == (False, "whole_numbers_only")
    assert (stock.earned, has_tests.earned, bonus.earned) == (True, False, False)


def test_the_guides_data_files_can_be_read(tmp_path):
    draft = Draft.started(tmp_path)
    rubric, _, mistakes, equivalent = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)
    draft.write("solutions/mistakes.toml", mistakes)
    draft.write("solutions/equivalent.toml", equivalent)
    (mistake,) = read_mistakes(draft.exercise)
    assert mistake.applies_to(read_reference(draft.exercise))
    assert len(read_equivalents(draft.exercise)) == 1
    draft.write("exercises/rubric.toml", rubric)
    assert [criterion.id for criterion in draft.exercise.criteria] == ["richest"]


def test_the_guide_names_every_helper():
    helpers = filter(str.islower, testing.__all__)
    assert [name for name in helpers if f"`{name}" not in REFERENCE] == []


@pytest.mark.slow
def test_the_four_kinds_of_task_work_as_they_stand(tmp_path):
    pytest.importorskip("pandas")
    files = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", GUIDE, re.DOTALL))
    draft = Draft(tmp_path / "kit", "four")
    assert draft.run("new", "four", "--from", write_files(tmp_path / "source", files)) == 0
    assert not draft.exercise.runs
    rules = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]
    draft.replace("exercises/rubric.toml", 'id = "power"\n', f'id = "power"\n{rules}')
    right = {name: text for name, text in files.items() if not name.startswith("test_")}
    wrong = {name: text.replace("sum", "max").replace("!", ".") for name, text in right.items()}
    wrong["powers.py"] = "def power(base, n):\n    return base**n\n"
    write_class(tmp_path / "class", {"right": right, "wrong": wrong})
    grades = grade(tmp_path / "class", kit=draft.root, jobs=1).grades
    assert [(each.stars, each.possible) for each in grades] == [(4, 4), (0, 4)]
