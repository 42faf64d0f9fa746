"""Read the overrides files. Ask if an earlier mark or date may belong to another student."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.base.input_ledger import Answer, Question
from autograder.base.ledger import digest_of_facts
from autograder.grading.merging import with_questions
from autograder.grading.new_work import ungradable_work
from autograder.grading.request import Request
from autograder.intake.saved_answers import with_answer
from autograder.results.course_files import Course
from autograder.results.overrides import mark_warnings
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.overrides.override_files import read_overrides
from autograder.results.publishing.scoring import fingerprint
from autograder.results.store.run import DOWNLOAD, Run


def with_earlier_marks(
    request: Request, earlier: Run, run: Run, course: Course, marks: Sequence[Mark]
) -> Run:
    """The run with its overrides and questions. `marks` were made in `grade review`."""
    run.options.weighted(run.rubric)  # Raises if --points or --drop does not fit the rubric.
    kept = () if "overrides" in request.forget else earlier.file_marks
    file_marks = _file_marks(request, earlier, run, course, kept)
    # With no new input, only a choice among a student's files changes the work. Its time holds.
    in_doubt = {*earlier.namesakes, *earlier.disputes}
    known = [
        time
        for time in earlier.policy_times
        if request.paths or time.student in in_doubt or _is_for_other_work(time, earlier)
    ]
    times = _with_code_versions(_policy_times(course), known, run)
    held = dict(earlier.namesakes)
    if request.paths and earlier.batches:
        given = DOWNLOAD if request.is_download else max(run.batches)
        unchanged = {*kept, *earlier.policy_times}
        older = [*(mark for mark in (*file_marks, *times) if mark in unchanged), *marks]
        held |= _marks_of_another_section(earlier, run, given, older)
        has_same_policy = run.copies.get("policy") == earlier.copies.get("policy")
        before = (*kept, *earlier.policy_times * has_same_policy)
        for mark in _rows_that_name_somebody_else(run, before, (*file_marks, *times)):
            held[mark.student] = (*held.get(mark.student, ()), fingerprint(mark))
    present = {fingerprint(mark) for mark in (*file_marks, *times, *marks) if mark.student in held}
    run = replace(
        run,
        file_marks=file_marks,
        namesakes={name: own for name, own in held.items() if present.intersection(own)},
        policy_times=(*_with_code_versions(_gradebook_times(course), known, run), *times),
        warnings=(*mark_warnings.dropped(kept, file_marks), *run.warnings),
    )
    asked = [
        with_answer(each, run.answers)
        for each in (*_same_student_questions(run), *_hand_in_time_questions(run, course))
    ]
    return replace(run, ledger=with_questions(run.ledger, asked))


def _file_marks(
    request: Request, earlier: Run, run: Run, course: Course, kept: Sequence[Mark]
) -> tuple[Mark, ...]:
    """A deleted file's marks still apply. Where files from two runs disagree, the later wins."""
    given = request.options.absolute().overrides
    again = [p for p in run.options.overrides if p not in (*given, *run.rewritten) and p.exists()]
    marks = [mark for mark in kept if mark.source not in map(str, (*again, *given))]
    students = [course.identified(each) for each in run.work.values()]
    rubric = replace(run.options, drop=()).weighted(run.rubric)
    for paths in filter(None, (*([path] for path in again), request.options.overrides)):
        marks += read_overrides(paths, students, rubric, run.former).marks
    order = {str(path): at for at, path in enumerate(run.options.overrides)}
    marks.sort(key=lambda mark: order.get(mark.source, -1))
    # A row that comes in one run with new work was written after seeing the last results.
    last = ungradable_work(earlier)
    new = [replace(mark, code_version=last[mark.student]) for mark in marks if mark.student in last]
    return _with_code_versions(marks, [*new, *(m for m in kept if m.code_version)], run)


def _policy_times(course: Course) -> Iterator[Mark]:
    """The policy's dates as marks, so that a new student of the same name does not inherit them."""
    for table in ("extensions", "handed_in"):
        for row, (name, time) in enumerate(getattr(course.policy, table, {}).items()):
            yield Mark(name, table, reason=time.isoformat(), source=table, row=row)


def _gradebook_times(course: Course) -> Iterator[Mark]:
    for name, people in course.people.items():
        if time := " ".join(each.handed_in for each in people).strip():
            yield Mark(name, "gradebook", reason=time)


def _is_for_other_work(time: Mark, run: Run) -> bool:
    """Whether new work has come, by the course site or an update, since this time was given."""
    if not (work := run.work.get(time.student)) or time.code_version in ("", code_version(work)):
        return False
    if time.criterion == "gradebook":
        return not work.origin.attempt  # The download's own time goes first.
    return bool(work.origin.site) or work.id in run.batches[run.counts[work.id]].untimed


def _with_code_versions(marks: Iterable[Mark], kept: Sequence[Mark], run: Run) -> tuple[Mark, ...]:
    known = {(mark, mark.source): mark for mark in kept}

    def with_version(mark: Mark) -> Mark:
        """A row that has not changed is still about the code that it was written for."""
        old = known.get((mark, mark.source), mark)
        version = mark.code_version or old.code_version
        mark = replace(mark, code_version=version, line_text=mark.line_text or old.line_text)
        if not (work := run.work.get(mark.student)) or work.id in run.without_code:
            return mark
        # Empty work gets a version too, so that a zero for it is flagged once real work comes.
        return replace(mark.given_to(work), code_version=version or code_version(work))

    return tuple(map(with_version, marks))


def _marks_of_another_section(
    earlier: Run, run: Run, given: int, marks: Sequence[Mark]
) -> dict[str, tuple[str, ...]]:
    """Marks to hold back: if most of a batch's students are new, it may be another section."""
    last, batch = earlier.batches[DOWNLOAD], run.batches[given]
    has_only_grown = last.work.keys() <= batch.work.keys()
    new = batch.work.keys() - earlier.counts.keys()
    may_be_half = given == DOWNLOAD and not has_only_grown
    if 2 * len(new) + may_be_half <= len(batch.work) or (
        has_only_grown and last.paths == batch.paths
    ):
        return {}
    held: dict[str, tuple[str, ...]] = {
        name: ()
        for name, work in batch.work.items()
        if run.counts[name] == given and not work.origin.site_id
    }
    for mark in (mark for mark in marks if mark.student in held and mark.code_version):
        own, before = code_version(run.work[mark.student]), last.work.get(mark.student)
        # Two students can have the same code, such as the untouched stub.
        may_be_alike = not has_only_grown and before and code_version(before) == own
        if mark.code_version != own or may_be_alike:
            held[mark.student] += (fingerprint(mark),)
    return held


def _rows_that_name_somebody_else(
    run: Run, before: Sequence[Mark], now: Sequence[Mark]
) -> Iterator[Mark]:
    """Rows whose student has left the class, and whose name now matches another student."""
    left = {(mark.source, mark.row): mark for mark in before if mark.student not in run.work}
    for mark in (mark for mark in now if mark.student in run.work):
        if (old := left.get((mark.source, mark.row))) and mark == replace(
            old, student=mark.student
        ):
            yield mark


def _same_student_questions(run: Run) -> Iterator[Question]:
    options = (Answer("same_student"), Answer("other_student"))
    for name in (name for name in run.namesakes if name in run.work):
        message = (
            f"This folder has marks or dates for a student called {run.work[name].student}, but"
            " this work may be from another section. Say in `grade review` whether it is the"
            " same student, or grade the other section into a folder of its own with --out."
        )
        key = digest_of_facts(["same student", name, run.namesakes[name]])
        yield Question("same_student", name, message, options, name, key=key)


def _hand_in_time_questions(run: Run, course: Course) -> Iterator[Question]:
    """Ask when work was handed in, if only the work that it replaced has a known time."""
    policy = course.policy
    if not policy or not (policy.per_day or policy.max_days is not None):
        return
    times = {each.student: each for each in run.policy_times if each.criterion != "extensions"}
    for name, at in run.counts.items():
        batch, time = run.batches[at], times.get(name)
        is_untimed = name in batch.untimed and not (time and time.criterion == "handed_in")
        if name in run.disputes or not (is_untimed or (time and _is_for_other_work(time, run))):
            continue
        due = policy.extensions.get(name, policy.due)
        if not (batch.read_at and datetime.fromisoformat(batch.read_at) <= due):
            message = (
                f"The work of {name} may have come later than the work that it replaces. Give its"
                " time under [handed_in] in the policy, or say in `grade review` that the earlier"
                " time counts. On Moodle, a new worksheet has the time too."
            )
            key = digest_of_facts(["which time", name, code_version(run.work[name])])
            yield Question("which_time", name, message, (Answer("keep_time"),), name, key=key)
