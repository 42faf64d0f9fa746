"""Write a results folder's pages, tables and upload files from a run's scores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.ledger import digest
from autograder.base.output_names import SIMILAR, page_name
from autograder.base.records import Grade, Results
from autograder.results.course_files import Course
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.scoring import Scoring
from autograder.results.reports.folder import OutputFolder
from autograder.results.reports.pages import similar_page
from autograder.results.similarity.matches import SimilarCode
from autograder.results.store.database import Store
from autograder.results.store.encoding import encode
from autograder.results.store.history import STEP, History
from autograder.results.store.old_folders import import_old_folder
from autograder.results.store.run import Run
from autograder.results.store.saved_runs import load_run, shown_exercise

_PUBLISHING_SECONDS = 15


@contextmanager
def opened(out: Path, wait: float | None = None) -> Iterator[tuple[OutputFolder, Store]]:
    """Lock the folder. If it has marks, `grade review` may hold the lock, so wait for it."""
    store = Store(out)
    if wait is None:
        with store.reading() as records:
            wait = _PUBLISHING_SECONDS * bool(records.exercises(STEP))
    with OutputFolder(out, wait) as folder:
        if not store.exists:
            import_old_folder(out, store)
        yield folder, store


def shown_run(store: Store, out: Path) -> Run:
    if not (run := load_run(store, shown_exercise(store))):
        raise UsageError(f"{out} holds no results yet: grade the class into it first.")
    return run


def republish(out: Path, wait: float = 0) -> Results:
    """Bring the outputs up to date with the marks. It may `wait` some seconds for the lock."""
    with opened(out, wait) as (folder, store):
        run = shown_run(store, out)
        scoring = Scoring(run)
        results = scoring.results(History(store, run.exercise).current(Mark))
        return ResultsWriter(folder, run, is_new_run=False).finish(
            results, scoring.course, run.matches
        )


class ResultsWriter:
    def __init__(self, folder: OutputFolder, run: Run, is_new_run: bool = True) -> None:
        self._folder, self._run, self._is_new_run = folder, run, is_new_run

    def add_page(self, grade: Grade) -> None:
        """Write a student's feedback page, unless the existing one is up to date."""
        run, name = self._run, page_name(grade.id)
        work = replace(run.work[grade.id], attachments=())
        made_from = digest(encode((run.version, run.title, grade, work)))
        # Only a new run replaces a page that somebody has edited.
        if self._folder.keep(name, made_from, if_intact=self._is_new_run):
            return
        # A page from version 1.0 shows code that is not stored, so keep it until its grade changes.
        has_code_on_it = grade.id in run.without_code and grade in self._shown
        if not (has_code_on_it and self._folder.keep(name)):
            self._folder.add_feedback(grade, work, run.title, made_from)

    def finish(
        self,
        results: Results,
        course: Course,
        matches: tuple[SimilarCode, ...],
        before_moving: Callable[[], None] = lambda: None,
    ) -> Results:
        """Write everything. Returns the results with the gradebook's warnings and the changes."""
        folder = self._folder
        for grade in results.grades:
            self.add_page(grade)
        results, files = course.finish(results, folder.feedback_page)
        for name, content in files:
            folder.add(name, [content])
        if matches:
            folder.add(SIMILAR, [similar_page(results, matches, self._run.work).encode()])
        return folder.commit(results, self._is_new_run, before_moving)

    @cached_property
    def _shown(self) -> set[Grade]:
        return set(self._folder.earlier.grades if self._folder.earlier else ())
