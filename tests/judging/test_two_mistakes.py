"""With two known mistakes at once, the hint is about the failure that is shown."""

import os
import random
import re
from itertools import combinations

import pytest

from autograder.exercise.mistakes import read_mistakes, read_reference
from tests.kit import KIT, changed, criterion, grade_all, reference

SAMPLE = None if os.environ.get("THOROUGH") else 80


def graded(exercise, groups):
    """By the ids of its mistakes, the grade of the reference with those mistakes."""
    work = {}
    for group in groups:
        files = read_reference(KIT.exercise(exercise))
        for mistake in group:
            files = mistake.apply(files)
        name = " ".join(each.diagnosis.id for each in group)
        work[name] = {file.path: file for file in files if file.path != "test_mine.py"}
    return grade_all(work, exercise)


def pairs_of(exercise):
    """Those that cost the same star, and can both be made."""
    right, mistakes = read_reference(KIT.exercise(exercise)), read_mistakes(KIT.exercise(exercise))
    return [
        (one, other)
        for one, other in combinations(mistakes, 2)
        if set(one.lost) & set(other.lost) - {"has_tests"}
        and other.applies_to(one.apply(right))
        and one.applies_to(other.apply(right))
        and other.apply(one.apply(right)) == one.apply(other.apply(right))
    ]


def story(result):
    return re.sub(r"line \d+", "", result.message)


def seconds(result):
    return [each for each in result.findings if each.message.startswith("A second mistake")]


@pytest.mark.slow
@pytest.mark.parametrize("exercise", ["twenty_one", "dealing", "classes"])
def test_no_hint_is_about_another_failure_than_the_one_shown(exercise):
    pairs = pairs_of(exercise)
    pairs = random.Random(22).sample(pairs, min(SAMPLE or len(pairs), len(pairs)))
    singles = {(mistake,) for pair in pairs for mistake in pair}
    grades, faults = graded(exercise, [*singles, *pairs]), []
    known = {each.diagnosis.id for each in read_mistakes(KIT.exercise(exercise))}
    for name, grade in grades.items():
        made = name.split()
        for result in (each for each in grade.criteria if each.earned is False):
            alone = [criterion(grades[each], result.id) for each in made]
            same = [each for each in alone if story(each) == story(result)]
            right = {each.diagnosis and each.diagnosis.id for each in same} or made
            hint = result.diagnosis and result.diagnosis.id
            if hint in known and hint not in right:
                faults.append(f"{name}: {hint} is given for {result.message}")
            for second in seconds(result):
                if second.kind not in made or len(made) == 1 or [second.kind] == [*right]:
                    faults.append(f"{name}: {second.kind} is no second to {result.message}")
    assert not faults, "\n".join(faults)


def test_a_second_mistake_has_its_own_line():
    team = reference("classes")["team.py"].replace("self.city = city", "city = city")
    team = team.replace("{self.wins} wins, {self.losses}", "{self.losses} wins, {self.wins}")
    grade = grade_all({"ada": changed("classes", team=team)}, "classes")["ada"]
    result = criterion(grade, "team")
    assert "get_city() raised AttributeError" in result.message
    assert result.diagnosis.id == "attribute_never_stored"
    (second,) = seconds(result)
    assert "swaps the wins and the losses" in second.message
    assert "def to_string" in team.splitlines()[second.line - 1]
