"""Publish made-up verdicts as a run does, without the cost of grading."""

from dataclasses import replace

from autograder.base.records import Outcome, SourceFile, Submission
from autograder.exercise.model import Criterion
from autograder.results.publishing import updating
from autograder.results.publishing.publisher import Publisher
from autograder.results.publishing.run_options import RunOptions
from autograder.results.publishing.stored_run import read_run
from autograder.results.reports.folder import OutputFolder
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


def publish(out, *class_, files=(), update=False, meanwhile=None, rubric=RUBRIC, **options):
    class_, options = class_ or (work("ada"), work("bob")), RunOptions(**options)
    with OutputFolder(out) as folder:
        kept = read_run(out) if update else None
        if kept:
            options, class_ = options.over(kept.options), list(updating.recognised(class_, kept))
        publisher = Publisher(rubric, class_, options, files, folder, kept)
        verdicts = list(map(verdict, class_))
        for each in verdicts:
            publisher.add(each)
        if meanwhile:
            meanwhile()
        return publisher.finish(replace(samples.results(*verdicts), exercise=rubric.name))


def overrides_file(path, *rows, head=HEAD):
    path.write_text(head + "\n".join(rows), encoding="utf-8")
    return path


def scores(results):
    return {grade.id: grade.score for grade in results.grades}


def page_of(out, name):
    return (out / "feedback" / f"{name}.html").read_text(encoding="utf-8")
