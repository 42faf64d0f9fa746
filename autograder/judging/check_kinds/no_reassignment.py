"""`check = "no_reassignment"`: the star for code that binds each name only once."""

from autograder.base.phrases import counted
from autograder.base.records import CriterionResult, Outcome
from autograder.exercise.model import Criterion
from autograder.judging import stars
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.submission_run import SubmissionRun
from autograder.rules import reassignment


def judge(run: SubmissionRun, criterion: Criterion) -> CriterionResult:
    report = reassignment.check(run.program.as_written, run.exercise.handout_files)
    run.notes += report.notes
    tasks = [run.results[each.id] for each in stars.in_building_order(run.exercise)]
    if report.findings:
        first, others = report.findings[0], len(report.findings) - 1
        more = f", and in {counted(others, 'more place')}" if others else ""
        message = f"Something is reassigned in {first.place}{more}"
        failure = Failure(Outcome.FAILED, message, finding=first, kind=Kind.RULE)
        return run.result(criterion, failure, report.findings)
    if any(task.earned for task in tasks):
        return stars.result_for(criterion, Outcome.PASSED)
    if unjudged := next((task for task in tasks if task.earned is None), None):
        return stars.unjudged(criterion, unjudged.message, unjudged.findings[0].message)
    message = "This star counts once at least one task is solved"
    return stars.result_for(criterion, Outcome.NOT_STARTED, message)
