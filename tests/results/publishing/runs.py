"""Publish made-up verdicts as a run does, without the cost of grading."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import autograder
from autograder.base.input_ledger import InputLedger
from autograder.base.ledger import digest_of_facts
from autograder.base.records import Outcome, SourceFile, Submission
from autograder.exercise.kit import Kit
from autograder.exercise.model import Criterion
from autograder.judging.stars import ungraded
from tests.kit import KIT
from tests.results.reports import samples

RUBRIC = replace(
    KIT.exercise("dealing"),
    name="sample",
    title="Sample",
    criteria=(
        Criterion("task1", "Folds"),
        Criterion("task2", "Hands", points=4, is_partial=True),
        Criterion("style", "Style", "manual", points=2),
        Criterion("bonus", "Extra", is_bonus=True),
    ),
)
CODE = "def max_of(numbers):\n    best = 0\n    return best\n"
HEAD = "student,criterion,earned,points,file,line,reason\n"


def work(name, code=CODE):
    return Submission(name, name.title(), (SourceFile("folds.py", code),))


def verdict(submission):
    """Worth 1 of 1, 3 of 4 and an unmarked 2. Code that says `fixed` gets all 4."""
    is_fixed = "fixed" in submission.files[0].text
    counts = {"is_partial": True, "tests_passed": 3 + is_fixed, "tests_total": 4}
    criteria = (
        samples.criterion("task1"),
        samples.criterion("task2", "*" if is_fixed else "-", **counts),
        samples.criterion("style", earned=None, outcome=Outcome.MANUAL),
        samples.criterion("bonus"),
    )
    fields = {"student": submission.student, "origin": submission.origin, "criteria": criteria}
    return samples.grade(submission.id, **fields)


def publish(out, *class_, files=(), meanwhile=None, rubric=RUBRIC, judge=None, **options):
    """A real run, but for its input and its workers."""
    class_ = class_ or (work("ada"), work("bob"))
    taken = SimpleNamespace(
        submissions=class_, exercise=rubric, is_class=True, description="", versions={}
    )
    taken.ledger, source = InputLedger(), Path("mail" if options.get("update") else "class")
    with ExitStack() as stack:
        stack.enter_context(made_up_verdicts(rubric, judge or verdict, meanwhile))
        stack.enter_context(patch("autograder.intake.reading.read", lambda *_, **__: taken))
        stack.enter_context(
            patch("autograder.grading.read.stamp_of", lambda *_: digest_of_facts(class_))
        )
        return autograder.grade(source, rubric.name, out=out, overrides=files, **options)


def made_up_verdicts(rubric, judge, meanwhile=None):
    """Inside it, every kit has just this exercise, and `judge` stands in for the workers."""
    stack = without_workers(lambda each, exercise: judge(each), meanwhile)
    version = digest_of_facts(rubric.criteria)
    stack.enter_context(patch("autograder.grading.judge.exercise_version", lambda each: version))
    stack.enter_context(patch.object(Kit, "exercise", lambda kit, name: rubric))
    return stack


def without_workers(judge, meanwhile=None):
    """Inside it, `judge(submission, exercise)` gives the verdicts."""

    class Pool(ExitStack):
        def __init__(self, exercise, *_):
            super().__init__()
            self.exercise, self.repeatable, self.warnings = exercise, {}, {}

        def grade(self, submissions):
            for each in submissions:
                self.repeatable[each.id] = []
                if each.problem:
                    yield each, ungraded(each, self.exercise, each.problem)
                else:
                    yield each, judge(each, self.exercise)
            if meanwhile:
                meanwhile()

    stack = ExitStack()
    stack.enter_context(patch("autograder.grading.judge.Pool", Pool))
    stack.enter_context(patch("autograder.grading.judge.grader_version", lambda: "1"))
    return stack


def save_marks(marking, marks=(), remove=(), seen=None):
    """As `grade review` saves them."""
    return marking.history.save("", map(marking.checked, marks), remove, seen)


def overrides_file(path, *rows, head=HEAD):
    path.write_text(head + "\n".join(rows), encoding="utf-8")
    return path


def scores(results):
    return {grade.id: grade.score for grade in results.grades}


def page_of(out, name):
    return (out / "feedback" / f"{name}.html").read_text(encoding="utf-8")
