"""The second step of a run: a verdict for each student, and the comparison of the class."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from msgspec import MsgspecError

from autograder.base.phrases import counted
from autograder.base.records import Grade, Submission
from autograder.exercise.model import Exercise
from autograder.grading.request import Progress, Request
from autograder.judging.pool import Pool, all_cores
from autograder.judging.reuse_keys import exercise_version, grader_version
from autograder.judging.stars import ungraded
from autograder.results.course_files import Course
from autograder.results.similarity.comparison import Comparison
from autograder.results.similarity.matches import LEAST_CLASS
from autograder.results.store.encoding import decode, encode
from autograder.results.store.run import Run, Verdict

_MOST_EARLY = 4  # Workers. A regrade seldom needs more.
_NOT_KEPT = "The rubric has changed, and no copy of this work is stored: grade its files again."


class Workers(ExitStack):
    """The pool of one run. `private` are the paths that no student may read."""

    def __init__(self, jobs: int | None, private: Sequence[Path]) -> None:
        super().__init__()
        self.cores, self._jobs, self._private = all_cores(), jobs, private
        self._started: tuple[Exercise, int, Pool] | None = None

    def warm_up(self, exercise: Exercise) -> None:
        """For a regrade, workers start on the spare cores while the class is being read."""
        self.pool(exercise, min(self.cores - 1, self._jobs or _MOST_EARLY))

    def pool(self, exercise: Exercise, submissions: int) -> Pool:
        """The pool that is already running, if it is large enough. Otherwise a new one."""
        jobs = min(self._jobs or self.cores, submissions)
        if not (self._started and self._started[0] is exercise and self._started[1] >= jobs):
            self.close()
            self._started = exercise, jobs, self.enter_context(Pool(exercise, jobs, self._private))
        return self._started[2]


class Judging:
    """Reuses the earlier verdicts that are still valid, and judges the other submissions."""

    def __init__(self, request: Request, exercise: Exercise, earlier: Run, run: Run) -> None:
        self._request, self._exercise, self._earlier = request, exercise, earlier
        self._exercise_version = exercise_version(exercise) if request.out else ""
        self._grader_version = grader_version() if request.out else ""
        self.run = replace(run, version=self._exercise_version + self._grader_version)
        self._kept = dict(self._reusable_verdicts())

    @property
    def description(self) -> str:
        if not self._kept or self._request.is_update:
            return ""
        count = f"{len(self._kept):,} of {counted(len(self.run.counts), 'verdict')}"
        return f"Reused {count}, for work that has not changed (--fresh grades everyone)."

    def judge(
        self,
        workers: Workers,
        course: Course,
        meanwhile: Callable[[Grade], None] | None,
        on_progress: Progress | None,
    ) -> Run:
        """With several cores, `meanwhile` is called with each verdict while others are judged."""
        run, exercise, verdicts = self.run, self._exercise, dict(self._kept)
        pending = [work for name, work in run.work.items() if name not in verdicts]
        pool = workers.pool(exercise, sum(not each.problem for each in pending))
        if on_progress:
            on_progress(0, len(pending))
        known = {} if self._request.is_fresh else run.fingerprints
        can_compare = len(run.work) >= LEAST_CLASS
        comparison = Comparison(exercise, run.version, known) if can_compare else None
        for done, (work, grade) in enumerate(pool.grade(pending), 1):
            grade = self._as_stored(work, grade)
            said = tuple(pool.repeatable.get(work.id, pool.warnings))
            grader = self._grader_version if work.id in pool.repeatable else ""
            verdicts[work.id] = Verdict(grade, self._exercise_version, grader, said)
            # On one core, these are quicker in one go at the end.
            if meanwhile and workers.cores > 1:
                meanwhile(grade)
                if comparison:
                    comparison.fingerprint(work.files)
            if on_progress:
                on_progress(done, len(pending))
        warnings = [*run.warnings, *(w for name in run.counts for w in verdicts[name].warnings)]
        everyone = map(course.identified, run.work.values())
        return replace(
            run,
            verdicts=verdicts,
            warnings=tuple(dict.fromkeys(warnings)),
            matches=comparison.matches(everyone) if comparison else (),
            fingerprints=comparison.stored if comparison else {},
        )

    def _reusable_verdicts(self) -> Iterator[tuple[str, Verdict]]:
        for name, work in self.run.work.items():
            is_unchanged = work == self._earlier.work.get(name)
            verdict = self._earlier.verdicts[name] if is_unchanged else None
            fits = verdict and self._fits_the_rubric(verdict.grade)
            if name in self.run.batches[self.run.counts[name]].incomplete:
                lost = Verdict(ungraded(work, self._exercise, _NOT_KEPT))
                yield name, verdict if verdict and fits else lost
            elif verdict and fits and self._is_reusable(name, verdict):
                yield name, verdict

    def _is_reusable(self, name: str, verdict: Verdict) -> bool:
        """With --update, other students are judged again only if the tests have changed."""
        request = self._request
        is_in_it = not request.is_update or self.run.counts[name] == max(self.run.batches)
        if request.is_fresh and is_in_it:
            return False
        if request.only_changed or not is_in_it:
            return verdict.exercise_version in ("", self._exercise_version)
        return verdict.exercise_version + verdict.grader_version == self.run.version

    def _fits_the_rubric(self, grade: Grade) -> bool:
        had = [(each.id, each.is_bonus) for each in grade.criteria]
        return had == [(each.id, each.is_bonus) for each in self._exercise.criteria]

    def _as_stored(self, work: Submission, grade: Grade) -> Grade:
        """The grade as the store will return it (1.0, not 1), so that reruns write the same."""
        try:
            return decode(encode(grade), Grade)
        except MsgspecError as error:
            return ungraded(work, self._exercise, f"The verdict could not be stored: {error}.")
