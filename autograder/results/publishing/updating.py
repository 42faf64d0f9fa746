"""`--update`: put the work of some students in the place of what the stored run has of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.base.errors import UsageError
from autograder.base.input_ledger import InputLedger
from autograder.base.name_folding import words
from autograder.base.phrases import listing
from autograder.base.records import Results, Submission
from autograder.exercise.model import Exercise
from autograder.results.people import Students
from autograder.results.publishing.stored_run import StoredRun


def check_same_rubric(earlier: Exercise, rubric: Exercise) -> None:
    """Those who are kept must have a verdict of the same kind on each criterion."""
    if earlier.name != rubric.name:
        raise UsageError(f"--update: the folder holds {earlier.name}, not {rubric.name}.")
    before, now = (
        {
            (each.id, each.is_bonus, each.is_partial, each.kind.is_manual)
            for each in exercise.criteria
        }
        for exercise in (earlier, rubric)
    )
    if changed := sorted({each[0] for each in before ^ now}):
        raise UsageError(
            f"The rubric has changed in {listing(changed)}: grade everyone, without --update."
        )


def recognised(submissions: Sequence[Submission], earlier: StoredRun) -> Iterator[Submission]:
    """An id says whose work is replaced. A name that is only alike is a question."""
    ids = {submission.id for submission in submissions}
    others = [known for known in earlier.work.values() if known.id not in ids]
    students, modules = Students(others), {file.path for known in others for file in known.files}
    for new in submissions:
        if old := earlier.work.get(new.id):
            _refuse_a_namesake(new, others)
            # A file sent by email says nothing of the student's place on the course site.
            is_plain = old.origin.site and not new.origin.site
            yield replace(new, student=old.student, origin=old.origin) if is_plain else new
            continue
        if new.origin.site_id:  # It tells namesakes apart, and stays when a name changes.
            alike = [each.id for each in others if _site_key(each) == _site_key(new)]
            named = students.called(new.student)
            alike += [each for each in named if not earlier.work[each].origin.site_id]
        else:
            alike = [each for part in _parts(new.student) for each in students.called(part)]
        if alike or new.id == earlier.rubric.name or f"{new.id}.py" in modules:
            who = " or ".join(_unique(alike)[:10]) or "a student"
            raise UsageError(
                f"--update cannot tell whether {new.student} is {who}: name the file or folder"
                " after the student's id to replace the work, or unlike it to add a student."
            )
        yield new


def _refuse_a_namesake(new: Submission, others: Iterable[Submission]) -> None:
    """Among plain files only the place tells namesakes apart, and an update has another place."""
    for other in () if new.origin.site_id else others:
        is_marked_id = other.id.rpartition("-")[0] == new.id and not other.origin.site_id
        if is_marked_id and other.student == new.student:
            raise UsageError(
                f"--update cannot tell whether {new.student} is {new.id} or {other.id}: put the"
                " work in its place in the class, and grade everyone, without --update."
            )


def _site_key(work: Submission) -> tuple[str, str]:
    return work.origin.site, work.origin.site_id


def _parts(name: str) -> list[str]:
    """A name, and each start and end of it: `bob (1)` and `folds_bob` may both be Bob's."""
    parts = words(name)
    cuts = (part for at in range(1, len(parts)) for part in (parts[:at], parts[at:]))
    return [name, *map(" ".join, cuts)]


def merged(earlier: Results, new: Results) -> Results:
    grades = {grade.id: grade for grade in (*earlier.grades, *new.grades)}
    is_partial = len(grades) > len(new.grades)
    return replace(
        new,
        grades=tuple(sorted(grades.values(), key=lambda grade: grade.id.casefold())),
        is_class=earlier.is_class or len(grades) > 1,
        strays=_unique((*earlier.strays, *new.strays)) if is_partial else new.strays,
        ledger=_merged_ledger(earlier.ledger, new) if is_partial else new.ledger,
        warnings=_unique((*earlier.warnings, *new.warnings)),
    )


def _merged_ledger(earlier: InputLedger, new: Results) -> InputLedger:
    """A question is settled once its submission, or the item that had none, is graded anew."""
    ids, names = {each.id for each in new.grades}, {each.student for each in new.grades}
    paths = {question.path for question in new.ledger.questions}
    questions = (
        each
        for each in earlier.questions
        if each.submission not in ids
        and each.path not in paths
        and names.isdisjoint({PurePosixPath(each.path).name, PurePosixPath(each.path).stem})
    )
    return InputLedger(
        (*(each for each in earlier.work if each.submission not in ids), *new.ledger.work),
        tuple(dict.fromkeys((*earlier.clutter, *new.ledger.clutter))),
        (*questions, *new.ledger.questions),
    )


def _unique(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))
