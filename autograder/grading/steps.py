"""The steps of a run, in order: read, judge, score and write."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import Grade, Results
from autograder.grading import remembering
from autograder.grading.changed_ids import move_marks
from autograder.grading.earlier_marks import with_earlier_marks
from autograder.grading.input_copies import put_copies
from autograder.grading.judge import Judging, Workers
from autograder.grading.new_work import with_new_work_questions
from autograder.grading.read import Reader
from autograder.grading.request import Progress, Request
from autograder.results.course_files import Course, open_course
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.scoring import Scoring
from autograder.results.publishing.writing import ResultsWriter, opened
from autograder.results.store.database import Store
from autograder.results.store.history import History
from autograder.results.store.options import Options
from autograder.results.store.run import Run
from autograder.results.store.saved_runs import outlines, put_outline, put_run


def regrade(out: Path, on_progress: Progress | None = None, policy: Path | None = None) -> Results:
    """Apply the folder's answers and files, and judge only those whose work or tests changed."""
    request = Request(out=out, options=Options(policy=policy), only_changed=True)
    return run_grading(request, on_progress=on_progress)


def run_grading(
    request: Request,
    tell: Callable[[str], object] = lambda line: None,
    on_progress: Progress | None = None,
) -> Results:
    with ExitStack() as stack:
        out = request.out
        folder, store = stack.enter_context(opened(out)) if out else (None, Store(None))
        reader = Reader(request, store)
        workers = stack.enter_context(Workers(request.jobs, reader.private))
        if reader.likely_exercise and not request.is_fresh:
            workers.warm_up(reader.likely_exercise)

        exercise, earlier, run, description = reader.read()
        tell(description)
        history = History(store, run.exercise)
        # Before judging, so that a wrong file costs no time.
        run, course = _read_the_instructors_files(request, earlier, run, history, tell)

        if not earlier.verdicts:  # Nothing can be reused, so the workers can start at once.
            workers.pool(exercise, sum(not each.problem for each in run.work.values()))
        judging = Judging(request, exercise, earlier, run)
        if judging.description:
            tell(judging.description)
        writer = folder and ResultsWriter(folder, judging.run)
        meanwhile = _writing_ahead(writer, Scoring(run, course), history) if writer else None
        run = judging.judge(workers, course, meanwhile, on_progress)

        # Marks may have been saved in `grade review` during the judging.
        move_marks(history.refresh(), earlier, run)
        run = with_new_work_questions(earlier, run, history.current(Mark))
        results = Scoring(run, course).results(history.current(Mark))

        if not writer:
            return results
        remember = partial(_remember, request, store, history, run, reader.own_files)
        return writer.finish(results, course, run.matches, before_moving=remember)


def _read_the_instructors_files(
    request: Request, earlier: Run, run: Run, history: History, tell: Callable[[str], object]
) -> tuple[Run, Course]:
    flags = ", ".join(remembering.flags(request, run))
    try:
        course = open_course(run)
        run = with_earlier_marks(request, earlier, run, course, history.current(Mark))
    except UsageError as error:
        if not flags:
            raise
        raise UsageError(f"{error} The folder remembers {flags}: see --forget.") from error
    if flags:
        tell(f"Remembered from earlier runs: {flags}. To stop using one, pass --forget.")
    return run, course


def _writing_ahead(
    writer: ResultsWriter, scoring: Scoring, history: History
) -> Callable[[Grade], None]:
    """A student's page can be made while the others are being judged."""
    overrides = scoring.overrides(history.current(Mark))
    return lambda verdict: writer.add_page(scoring.grade(verdict, overrides))


def _remember(
    request: Request, store: Store, history: History, run: Run, own_files: Sequence[Path]
) -> None:
    others = outlines(store).values()
    with store.writing() as records:
        for other in remembering.with_rewritten_files(request, run, others):
            put_outline(records, other)
        put_run(records, run)
        put_copies(records, run, own_files)
    remembering.tie_answers_to_content(history, run)
