"""The instructor's files for a run: the people file, the gradebook and the late policy."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from autograder.base.records import Grade, Person, Results, Submission
from autograder.results.people.directory import Directory
from autograder.results.people.people_file import read_people
from autograder.results.people.students import StudentFinder
from autograder.results.store.run import Run

if TYPE_CHECKING:  # Most runs have neither, so their modules are imported only when needed.
    from autograder.results.gradebooks.gradebook import Gradebook
    from autograder.results.policy.penalties import Policy

WorkT = TypeVar("WorkT", Submission, Grade)
Files = tuple[tuple[str, bytes], ...]


@dataclass
class Course:
    people: Mapping[str, Sequence[Person]]  # By submission id.
    book: "Gradebook | None" = None
    policy: "Policy | None" = None

    def identified(self, work: WorkT) -> WorkT:
        people = tuple(self.people.get(work.id, ()))
        return work if people == work.people else replace(work, people=people)

    def applied(self, grade: Grade, without: Iterable[str] = ()) -> Grade:
        """With its people and its penalty. `without` are tables of the policy to leave out."""
        grade, empty = self.identified(grade), dict[str, Any]({table: {} for table in without})
        return replace(self.policy, **empty).apply(grade) if self.policy else grade

    def warnings(self, grades: Sequence[Grade]) -> Iterable[str]:
        site = self.book.site if self.book else ""
        return self.policy.warnings(grades, site) if self.policy else ()

    def finish(
        self, results: Results, feedback_page: Callable[[str], bytes]
    ) -> tuple[Results, Files]:
        """The results with the gradebook's warnings, and the files that go to the course site."""
        files: Files = ()
        if self.book:
            filled = self.book.fill(results.grades, feedback_page)
            files, warnings = filled.files, (*results.warnings, *filled.warnings)
            results = replace(results, warnings=warnings, gradebook_has_gaps=filled.needs_attention)
        if any(grade.origin.site for grade in results.grades):
            from autograder.results.gradebooks.canvas_feedback import canvas_zip
            from autograder.results.gradebooks.moodle_feedback import feedback_zip

            for_moodle = None if self.book else feedback_zip(results.grades, feedback_page)
            files += tuple(filter(None, (for_moodle, canvas_zip(results.grades, results.title))))
        return replace(results, uploads=tuple(name for name, _ in files)), files


def open_course(run: Run) -> Course:
    """Read the run's people file, gradebook and policy. Raises `UsageError`."""
    course, options, work = Course({}), run.options, list(run.work.values())
    paths = {
        name: _file_or_stored_copy(path, run.copies.get(name), course)
        for name, path in options.course_files.items()
    }
    if "people" in paths:
        course.people = read_people(paths["people"], StudentFinder(work, run.former))
    if "gradebook" in paths:
        from autograder.results.gradebooks.opening import open_gradebook
        from autograder.results.people.matching import certain_people

        course.book = open_gradebook(
            paths["gradebook"],
            options.weighted(run.rubric),
            work,
            column=options.column,
            bonus_worth=options.bonus_worth or 0.0,
            named=course.people,
        )
        course.people = certain_people(course.book.matches, course.people)
    if "policy" in paths:
        from autograder.results.policy.policy_file import read_policy

        roster = Directory(course.book.people if course.book else (), accepts_site_keys=True)
        students = StudentFinder(map(course.identified, work), run.former)
        course.policy = read_policy(
            paths["policy"], students, lambda name: roster.called(name, may_be_id=True)
        )
    return course


def _file_or_stored_copy(path: Path, copy: bytes | None, user: Course) -> Path:
    """The original is preferred if unchanged, as nbgrader's database needs the files beside it."""
    if copy is None or (path.is_file() and path.read_bytes() == copy):
        return path
    folder = Path(tempfile.mkdtemp(prefix="grade-"))
    weakref.finalize(user, shutil.rmtree, folder, ignore_errors=True)
    (folder / path.name).write_bytes(copy)
    return folder / path.name
