"""Ask whether marks for a hand-in that could not be graded also count for the work that follows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from autograder.base.input_ledger import Answer, Question
from autograder.base.ledger import digest_of_facts
from autograder.base.phrases import in_points
from autograder.grading.merging import with_questions
from autograder.intake.saved_answers import with_answer
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.store.run import Run


def ungradable_work(run: Run) -> dict[str, str]:
    """By id, the version of each hand-in that is empty, unreadable or the wrong file."""
    return {
        name: code_version(work)
        for name, work in run.work.items()
        if (work.problem and name not in run.disputes)
        or (work.doubt and work.doubt == run.verdicts[name].grade.problem)
    }


def with_new_work_questions(earlier: Run, run: Run, marks: Iterable[Mark]) -> Run:
    versions = {*earlier.ungradable, *ungradable_work(earlier).values()}
    run = replace(run, ungradable=tuple(sorted(versions)))
    asked = [with_answer(each, run.answers) for each in _questions(run, marks)]
    return replace(run, ledger=with_questions(run.ledger, asked))


def _questions(run: Run, marks: Iterable[Mark]) -> Iterator[Question]:
    options = (Answer("grade_new_work"), Answer("keep_marks"))
    for name, own in run.marked_before_the_work(marks).items():
        points = in_points(sum(mark.decision(mark.out_of)[1] for mark in own))
        message = (
            f"You gave {run.work[name].student} {points} for a hand-in that could not be graded."
            " Other work has come since. Say in `grade review` whether those marks still count."
        )
        if any(mark.source == str(path) for mark in own for path in run.options.overrides):
            message += " Or take their rows out of the overrides file."
        key = digest_of_facts(["new work", name, sorted({mark.code_version for mark in own})])
        yield Question("new_work", name, message, options, name, key=key)
