"""Runs, updates, marks, answers, imports, undo and kills in any order, beside a plain model."""

import contextlib
import copy
import io
import os
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.base.input_ledger import Answer
from autograder.grading.steps import regrade
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from autograder.results.reports import staging
from autograder.results.store.decisions import Imported
from tests.folders import contents
from tests.grading.course import Course, code, judged_by_its_text
from tests.results.publishing.runs import save_marks, without_workers

NAMES = ("ada", "bob", "cy")
students, stars = st.sampled_from(NAMES), st.integers(0, 2)
exercises = st.sampled_from(("hw1", "hw2"))
# None lets it finish. 0 kills it while judging, and a larger number before that move of a file.
kills = st.none() | st.integers(0, 8)


@dataclass
class Homework:
    """What the folder should remember of one. Work is its stars and a serial number."""

    download: dict = field(default_factory=dict)
    emailed: dict = field(default_factory=dict)  # With the download's work at that time.
    from_file: dict = field(default_factory=dict)  # By student, whether `b` is earned.
    has_file: bool = False
    worth: int = 1  # Of `a`.
    history: list = field(default_factory=lambda: [{}])  # The decisions after each step.

    def decide(self, changes):
        self.history.append(self.history[-1] | changes)

    def is_disputed(self, name):
        return name in self.emailed and self.emailed[name][1] != self.download[name]

    def dispute(self, name):
        return "counts", name, self.download[name], self.emailed[name][0]

    def score(self, name):
        decided, work = self.history[-1], self.download[name]
        if self.is_disputed(name):
            choices = (work, self.emailed[name][0])
            work = choices[decided[self.dispute(name)]] if self.dispute(name) in decided else None
        elif name in self.emailed:
            work = self.emailed[name][0]
        a = decided.get((name, "a"), work and work[0] > 0)
        b = decided.get((name, "b"), self.from_file.get(name, work and work[0] > 1))
        return None if None in (a, b) else a * self.worth + b


class Instructor(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup, self.serial = contextlib.ExitStack(), 0
        root = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.cleanup.callback(os.chdir, os.getcwd())
        self.cleanup.enter_context(contextlib.redirect_stdout(io.StringIO()))
        self.cleanup.enter_context(without_workers(judged_by_its_text))
        os.chdir(root)
        self.course, self.shown = Course(root), "hw1"
        self.on_disk = {"hw1": {}, "hw2": {}}
        self.files = {"hw1": {}, "hw2": {}}
        self.model = {"hw1": Homework(), "hw2": Homework()}

    def teardown(self):
        self.cleanup.close()

    @property
    def homework(self):
        return self.model[self.shown]

    def written(self, path, exercise, stars):
        self.serial += 1
        self.course.put({path: code(stars, exercise, f"Version {self.serial}")})
        return stars, self.serial

    def call(self, exercise, arguments, kill=None):
        """Whether the run took effect. A kill leaves the folder as it was at that moment."""
        moments, move = [], staging._move

        def moment():
            if len(moments) == kill:
                shutil.copytree("grades", "killed", ignore=shutil.ignore_patterns("lock"))
            moments.append(None)

        with (
            without_workers(judged_by_its_text, moment),
            patch.object(staging, "_move", lambda *paths: moment() or move(*paths)),
        ):
            assert self.course.run(arguments) in (0, 1)
        if os.path.exists("killed"):
            shutil.rmtree("grades")
            os.rename("killed", "grades")
        if kill != 0:
            self.shown = exercise
            if self.homework.has_file:
                self.homework.from_file = copy.copy(self.files[exercise])
        return kill != 0

    @initialize()
    def start(self):
        for exercise in self.model:
            for name in NAMES:
                self.hand_in(exercise, name, 1)
            self.course.put({f"{exercise}/{exercise}.py": code(2, exercise, "Loose")})
            self.grade_the_class(exercise, None)

    @rule(exercise=exercises, name=students, stars=stars)
    def hand_in(self, exercise, name, stars):
        path = f"{exercise}/{name}/{exercise}.py"
        self.on_disk[exercise][name] = self.written(path, exercise, stars)

    @rule(exercise=exercises, kill=kills)
    def grade_the_class(self, exercise, kill):
        if self.call(exercise, exercise, kill):
            self.homework.download = dict(self.on_disk[exercise])

    @rule(name=students, stars=stars)
    def hand_in_and_grade(self, name, stars):
        self.hand_in(self.shown, name, stars)
        self.grade_the_class(self.shown, None)

    @rule(exercise=exercises, name=students, stars=stars, kill=kills)
    def update(self, exercise, name, stars, kill):
        work = self.written(f"mail/{name}.py", exercise, stars)
        if self.call(exercise, f"mail/{name}.py --update", kill):
            self.homework.emailed[name] = work, self.homework.download[name]

    @rule(name=students, earned=st.booleans(), is_given=st.booleans())
    def edit_the_overrides(self, name, earned, is_given):
        rows = self.files[self.shown]
        rows[name] = earned
        lines = (f"{student},b,{star},{self.shown} {student}" for student, star in rows.items())
        self.course.put({f"{self.shown}.csv": "\n".join(["id,criterion,earned,reason", *lines])})
        self.homework.has_file |= is_given
        self.call(self.shown, f"--overrides {self.shown}.csv" * is_given)

    @rule(worth=st.integers(2, 4), kill=kills)
    def reweight(self, worth, kill):
        if self.call(self.shown, f"--points a={worth}", kill):
            self.homework.worth = worth

    @rule(what=st.sampled_from(("overrides", "points", "updates")))
    def forget(self, what):
        blank = {
            "overrides": {"from_file": {}, "has_file": False},
            "points": {"worth": 1},
            "updates": {"emailed": {}},
        }
        self.model[self.shown] = replace(self.homework, **blank[what])
        self.call(self.shown, f"--forget {what}")

    @rule(name=students, criterion=st.sampled_from("ab"), earned=st.booleans())
    def mark(self, name, criterion, earned):
        save_marks(
            Marking(self.course.out), [Mark(name, criterion, earned, reason=self.about(name))]
        )
        self.homework.decide({(name, criterion): earned})

    @rule(names=st.sets(students, min_size=1))
    def import_comments(self, names):
        self.serial += 1
        comments = [
            Mark(name, reason=f"{self.about(name)} {self.serial}") for name in sorted(names)
        ]
        Marking(self.course.out).history.save("", [*comments, *map(Imported, comments)])
        self.homework.decide({(each.student, each.reason): "comment" for each in comments})

    @precondition(lambda self: self.open_disputes())
    @rule(option=st.integers(0, 1))
    def say_which_work_counts(self, option):
        name = self.open_disputes()[0]
        self.course.answer(name, option)
        self.homework.decide({self.homework.dispute(name): option})

    @precondition(lambda self: ("loose", "") not in self.homework.history[-1])
    @rule()
    def ignore_the_loose_file(self):
        self.course.answer(f"{self.shown}.py", Answer("ignore"))
        self.homework.decide({("loose", ""): True})

    @precondition(lambda self: self.homework.history[1:])
    @rule()
    def undo(self):
        assert Marking(self.course.out).history.undo()
        regrade(self.course.out)
        self.homework.history.pop()

    def about(self, name):
        return f"{self.shown} {name}"

    def open_disputes(self):
        work = self.homework
        return [n for n in NAMES if work.is_disputed(n) and work.dispute(n) not in work.history[-1]]

    @invariant()
    def every_decision_holds_and_the_outputs_follow_from_the_store(self):
        results, decided = republish(self.course.out), self.homework.history[-1]
        assert results.exercise == self.shown
        assert self.course.scores == {name: self.homework.score(name) for name in NAMES}
        assert bool(results.strays) == (("loose", "") not in decided)
        for grade in results.grades:
            reasons = [each.override.reason for each in grade.criteria if each.override]
            assert set(reasons) <= {self.about(grade.id)}
            comments = {
                k[1] for k, kind in decided.items() if (k[0], kind) == (grade.id, "comment")
            }
            assert {each.text for each in grade.comments} == comments

        os.mkdir("afresh")
        shutil.copy("grades/grading.db", "afresh")
        assert republish(Path("afresh")) == replace(results, changes=())
        ours, afresh = contents(self.course.out), contents(Path("afresh"))
        shutil.rmtree("afresh")
        assert ours.keys() == afresh.keys()
        # Only these tell what has changed since the last run.
        told = (
            {"results.json", "report.html", ".autograder/written.json"} if results.changes else ()
        )
        assert all(ours[name] == afresh[name] for name in ours if name not in told)


@pytest.mark.parametrize("stories", [3, pytest.param(30, marks=pytest.mark.slow)])
def test_no_decision_is_lost_or_reaches_another_student(stories):
    chosen = settings(max_examples=stories, stateful_step_count=25)
    run_state_machine_as_test(Instructor, settings=chosen)
