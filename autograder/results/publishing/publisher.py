"""The way from a verdict to every output: weights, marks, the course's policy, pages, uploads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.output_names import MARKS, RUN, page_name
from autograder.base.phrases import listing
from autograder.base.records import Grade, Results, Submission
from autograder.exercise.model import Exercise
from autograder.results.overrides import mark_warnings
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.run_options import RunOptions, with_worth, worth_of
from autograder.results.publishing.stored_run import StoredRun, Versions, earlier_calls, read_run
from autograder.results.publishing.verdict_reuse import Reuse
from autograder.results.reports.folder import OutputFolder
from autograder.results.reports.similar_page import similar_page
from autograder.results.similarity.matches import LEAST_CLASS, Match

if TYPE_CHECKING:
    from autograder.results.similarity.comparison import Comparison

_FINGERPRINTS = f"{RUN}/fingerprints.txt"


def republish(out: Path, wait: float = 0) -> Results:
    """Bring the outputs up to date with the marks. `wait` is for a run at work, in seconds."""
    with OutputFolder(out, wait) as folder:
        run = read_run(out)
        return Publisher(run.rubric, (), run.options, (), folder, run).finish(run.verdicts)


class Publisher:
    """Make it before grading, so that a wrong file costs no time. `kept` is the run to add to."""

    def __init__(
        self,
        rubric: Exercise,
        submissions: Sequence[Submission],
        options: RunOptions,
        overrides: Sequence[Path],
        folder: OutputFolder | None,
        kept: StoredRun | None = None,
        reuse: Reuse | None = None,
    ) -> None:
        self._rubric, self._folder, self._kept = rubric, folder, kept
        self._options, self._reuse = options, reuse
        self._new = {submission.id for submission in submissions}
        self._work = {**(kept.work if kept else {}), **{each.id: each for each in submissions}}
        self._exercise = options.weighted(rubric)
        self._worth = worth_of(self._exercise)
        self._course = options.open_course(self._exercise, self._work.values())
        self._from_files = self._read(overrides)
        self._overrides = self._with_review()
        earlier = folder and folder.earlier
        self._earlier = earlier if earlier and earlier.exercise == rubric.name else None
        # The grade that each page shows, if it can stay as it is.
        self._shown = (
            {g.id: g for g in earlier.grades if g.id not in self._new} if kept and earlier else {}
        )
        if folder and earlier and reuse:
            reused = (grade for grade in earlier.grades if grade.id in reuse.verdicts)
            self._shown |= {g.id: g for g in reused if folder.is_intact(page_name(g.id))}
        self.notices = kept.notices if kept and not submissions else ()
        if self._earlier and submissions:
            self.notices = (
                *mark_warnings.dropped(self._earlier, self._overrides),
                *self._course.dropped(self._earlier),
                *options.updates_left_out(earlier_calls(folder.out) if folder and not kept else ()),
                *(reuse.outdated(self._work.keys() - self._new) if reuse else ()),
            )

    def add(self, verdict: Grade) -> Grade:
        """Score a verdict and write its page, while others are still being graded."""
        work = self._work[verdict.id]
        if self._new and self._comparison:
            self._comparison.note(work)
        grade = self._course.applied(self._overrides.apply(with_worth(verdict, self._worth), work))
        if self._folder:
            if grade == self._shown.get(grade.id) and self._folder.keep(page_name(grade.id)):
                return self._shown[grade.id]
            self._folder.add_feedback(grade, work, self._rubric.title)
            self._shown[grade.id] = grade
        return grade

    def finish(self, verdicts: Results, versions: Versions | None = None) -> Results:
        """Publish the run, whose `grades` are the grader's own."""
        folder, kept = self._folder, self._kept
        if kept and self._new:
            from autograder.results.publishing.updating import merged

            verdicts = merged(kept.verdicts, verdicts)
        matches = kept.matches if kept and not self._new else self._compare()
        self._overrides = self._with_review()  # Marking may have gone on meanwhile.
        grades = tuple(map(self.add, verdicts.grades))
        without_code = tuple(e for e in kept.without_code if e not in self._new) if kept else ()
        self.notices += tuple(self._of_an_old_folder(grades, set(without_code)))
        if folder and (self._new or not (kept and kept.is_stored)):
            work = {grade.id: self._work[grade.id] for grade in grades}
            overrides = Overrides(self._from_files, self._worth).marks
            run = StoredRun(
                self._rubric, verdicts, work, self._options, overrides, self.notices, without_code
            )
            known = {**(kept.versions if kept else {}), **(versions or {})}
            offered = (each.target for q in verdicts.ledger.questions for each in q.options)
            versions = {path: known[path] for path in offered if path in known}
            replace(run, matches=matches, versions=versions).save(folder)
            if self._reuse:
                self._reuse.save(work)
        elif folder:
            folder.keep_state()
        unapplied = mark_warnings.not_applied(self._overrides, grades)
        warnings = (*self.notices, *unapplied, *self._other_marks, *verdicts.warnings)
        similar = tuple(match.pair for match in matches)
        results = replace(verdicts, grades=grades, warnings=warnings, similar=similar)
        results = self._course.with_warnings(results)
        if folder is None:
            return results
        results, files = self._course.finish(results, folder.feedback_page)
        for name, content in files:
            folder.add_file(name, content)
        if matches:
            folder.add_similar(similar_page(results, matches, self._work))
        return folder.commit(results, is_new_run=bool(self._new))

    @cached_property
    def _comparison(self) -> "Comparison | None":
        if len(self._work) < LEAST_CLASS:
            return None
        from autograder.results.similarity.comparison import Comparison

        earlier = (self._reuse.version, self._reuse.read(_FINGERPRINTS)) if self._reuse else ()
        return Comparison(self._rubric, *earlier)

    def _compare(self) -> Sequence[Match]:
        if not (comparison := self._comparison):
            return ()
        matches = comparison.matches(map(self._course.identified, self._work.values()))
        if self._folder:
            self._folder.add_state(_FINGERPRINTS, comparison.to_store())
        return matches

    def _read(self, paths: Sequence[Path]) -> list[Mark]:
        """The marks of these files, after those that an update keeps from other files."""
        stored = self._kept.overrides if self._kept else ()
        old_work = self._kept.work if self._kept else {}
        kept = {
            mark: mark.given_to(old_work[mark.student]) if mark.student in self._new else mark
            for mark in stored
        }
        if not paths:
            return list(kept.values())
        from autograder.results.overrides.override_files import read_overrides

        students = [self._course.identified(each) for each in self._work.values()]
        rubric = replace(self._options, drop=()).weighted(self._rubric)
        given = read_overrides(paths, students, rubric).marks
        sources = {str(path.resolve()) for path in paths}
        others = [mark for mark in kept.values() if mark.source not in sources]
        return [*others, *_still_about_the_same_code(given, kept)]

    def _with_review(self) -> Overrides:
        marks, self._other_marks = self._from_files, []
        if self._folder and (self._folder.out / MARKS).exists():
            from autograder.results.overrides.mark_store import MarkStore

            store = MarkStore(self._folder.out, self._rubric.name)
            marks = [*marks, *store.marks()]
            self._other_marks = mark_warnings.of_other_exercises(store.other_exercises())
        return Overrides(marks, self._worth)

    def _of_an_old_folder(self, grades: Sequence[Grade], without_code: set[str]) -> Iterator[str]:
        before = {grade.id: grade for grade in self._earlier.grades} if self._earlier else {}
        if ids := [g.id for g in grades if g.id in without_code and g != before.get(g.id)]:
            yield f"The folder kept no code of {listing(ids)}: grade them again to show it."
        is_old = self._kept and not self._kept.is_stored
        if is_old and self._earlier and self._earlier.uploads and not self._options.gradebook:
            yield "The folder kept no gradebook: if you used one, pass --gradebook again."


def _still_about_the_same_code(marks: Iterable[Mark], kept: dict[Mark, Mark]) -> Iterator[Mark]:
    """A row that is passed again unchanged is still about the code that it was written for."""
    for mark in marks:
        old = kept.get(mark, mark)
        version = mark.code_version or old.code_version
        yield replace(mark, code_version=version, line_text=old.line_text)
