"""Slip days are never overspent, and the order of runs changes no total."""

import random
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.records import Origin, Person
from autograder.exercise.kit import Kit
from autograder.results.policy.penalties import Policy
from autograder.term.deadlines import Deadlines, policies
from autograder.term.students import TermClass
from autograder.term.term_file import Homework
from autograder.term.totals import Score, StudentTotal
from tests.results.reports.samples import grade
from tests.term import terms

START = datetime(2026, 1, 5, tzinfo=timezone.utc)
EXERCISE = Kit.at().exercise("dealing")
STUDENTS = ("ada", "bob", "cy")


def made_up(week, weight=1.0, max_days=None):
    rules = Policy(START, per_day=0.1, max_days=max_days)
    exercise, due = replace(EXERCISE, name=f"hw{week}"), START + timedelta(7 * week)
    return Homework(exercise, None, None, due, rules, {}, {}, (), weight, 0.0, None, None, None)


# For each homework: hours late or no work for each student, and whether two work as a group.
WEEKS = st.lists(
    st.tuples(st.lists(st.none() | st.integers(-30, 150), min_size=3, max_size=3), st.booleans()),
    min_size=1,
    max_size=6,
)


@given(WEEKS, st.integers(0, 6), st.none() | st.integers(0, 3), st.randoms(use_true_random=False))
def test_slip_days_are_never_overspent_and_go_to_the_earliest_work(weeks, allowed, most, chance):
    work, all_deadlines = {}, []
    for week, (hours, as_group) in enumerate(weeks):
        homework = made_up(week, max_days=most)
        owners = [("ada", "bob"), (), ("cy",)] if as_group else [(each,) for each in STUDENTS]
        work[homework.name] = [
            grade(
                "+".join(names),
                origin=Origin(attempt=(homework.due + timedelta(hours=late)).isoformat()),
                people=tuple(Person(0, name) for name in names),
            )
            for names, late in zip(owners, hours, strict=True)
            if names and late is not None
        ]
        all_deadlines.append(Deadlines(homework, homework.due))
    students = TermClass("", [Person(row, name) for row, name in enumerate(STUDENTS)], work)
    found = policies(all_deadlines, students, allowed)
    assert policies(chance.sample(all_deadlines, len(weeks)), students, allowed) == found

    left = dict.fromkeys(students.students, allowed)
    for name, grades in work.items():
        for each in grades:
            owners, policy = students.owners(name, each.id), found[name]
            late, spent = policy.days_late(each), policy.slip_days.get(each.id, 0)
            had = min(left[owner] for owner in owners)
            is_hopeless = most is not None and late - had > most
            assert spent == min(late, had)
            share = 1 if is_hopeless else 0.1 * (late - spent)
            assert policy.apply(each).penalty == pytest.approx(share * each.points_possible)
            left.update({owner: left[owner] - spent for owner in owners})
    assert min(left.values()) >= 0


@given(
    st.lists(st.tuples(st.sampled_from(["**", "*-", "--", ""]), st.integers(0, 3)), max_size=6),
    st.integers(0, 7),
    st.randoms(use_true_random=False),
)
def test_a_total_ignores_the_order_of_homeworks_and_a_drop_never_lowers_it(marks, drops, chance):
    scores = [
        Score(made_up(week, weight), "scored", grade("ada", f"{stars}-"))
        if stars
        else Score(made_up(week, weight), "missing")
        for week, (stars, weight) in enumerate(marks)
    ]
    total = StudentTotal.of(None, scores, drops).total
    assert StudentTotal.of(None, chance.sample(scores, len(scores)), drops).total == total
    assert (total is None) == (not any(weight for _, weight in marks))
    assert total is None or StudentTotal.of(None, scores, 0).total <= total + 1e-9 <= 100 + 1e-6


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_any_order_of_runs_ends_like_a_single_run(tmp_path, seed):
    chance = random.Random(seed)
    right = {(h, s): chance.randint(0, 2) for h in terms.NAMES for s in (*STUDENTS, "di")}
    late = {key: chance.randint(0, 3) for key in right}

    def run(folder, arrived):
        homeworks = []
        for name in terms.NAMES:
            here = [student for homework, student in arrived if homework == name]
            fresh = (s for s in here if not (folder / "downloads" / name / s).exists())
            terms.hand_in(folder, name, **{student: right[name, student] for student in fresh})
            homeworks.append(terms.homework(name, **{each: late[name, each] for each in here}))
        terms.write_term(
            folder, "penalty_per_day = 0.1\nslip_days = 3\ndrop_lowest = 1", *homeworks
        )
        assert terms.run_term(folder) == 0
        assert max(map(int, terms.column(folder, "slip_days_used").values())) <= 3
        for student in {student for _, student in arrived}:
            graded = {name for name, each in arrived if each == student}
            reasons = (terms.submissions(folder, n)[student]["penalty_reason"] for n in graded)
            assert sum(int(r.split(" slip")[0][-1]) for r in reasons if " slip" in r) <= 3
        return terms.table(folder)

    # Downloads come in any order, and then the stragglers of each.
    order = [(name, each) for name in chance.sample(terms.NAMES, 3) for each in STUDENTS]
    order += [(name, "di") for name in chance.sample(terms.NAMES, 3)]
    for count in (3, 6, 10, 12):
        stepwise = run(tmp_path / "stepwise", order[:count])
    assert stepwise == run(tmp_path / "at once", order)
