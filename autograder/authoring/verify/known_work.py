"""Grade the work whose stars are known beforehand: the reference, the stubs and the mistakes."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from autograder.authoring.verify.audit_result import AuditResult
from autograder.base.records import CriterionResult, Grade, SourceFile, Submission
from autograder.base.result_text import finding_lines
from autograder.delivery.selfcheck.progress import progress_of
from autograder.exercise.mistakes import Mistake
from autograder.exercise.model import Exercise, is_test_module
from autograder.judging.general_hints.hint_texts import OUTRANK_KNOWN_MISTAKES
from autograder.judging.pool import Pool
from autograder.judging.stars import without_manual

Files = Sequence[SourceFile]


def grade_each(pool: Pool, versions: Iterable[Files]) -> list[Grade]:
    """The grades, in the order of the versions."""
    submissions = [Submission(str(n), "author", tuple(files)) for n, files in enumerate(versions)]
    grades = {submission.id: grade for submission, grade in pool.grade(submissions)}
    return [without_manual(grades[submission.id]) for submission in submissions]


def without_tests(files: Files) -> list[SourceFile]:
    """Judging a student's own tests is the slow part of a grade, and no suite needs them."""
    return [file for file in files if not is_test_module(file.path)]


def check_reference(pool: Pool, reference: Files) -> AuditResult:
    (grade,) = grade_each(pool, [reference])
    problems = tuple(lost_stars(grade, grade.criteria))
    notes = (f"It gets a note: {' '.join(finding_lines(note))}" for note in grade.notes)
    advice = "The solution fails its own tests:"
    remarks = (*pool.warnings, *notes, *filter(None, [grade.how_tests_ran]))
    return AuditResult("The reference earns every star", problems, remarks, advice=advice)


def check_stubs(pool: Pool, exercise: Exercise) -> AuditResult:
    (grade,) = grade_each(pool, [exercise.stubs])
    problems = [
        f"The stubs earn `{each.id}`." for each in grade.criteria if each.earned or each.points
    ]
    return AuditResult("The stubs earn nothing", (*problems, *filter(None, [grade.problem])))


def check_empty_answers(pool: Pool, exercise: Exercise) -> AuditResult:
    """Find suites that pass anything, as when they catch errors or test the wrong module."""
    files = []
    for stub in without_tests(exercise.stubs):
        names = (t.name for t in exercise.targets.values() if f"{t.module}.py" == stub.path)
        code = "".join(f"def {name}(*_, **__):\n    raise RuntimeError\n" for name in names)
        files.append(SourceFile(stub.path, f"{code}print('Of no use.')\n"))
    (grade,) = grade_each(pool, [files])
    strict = {exercise.criterion(each.id).suite for each in grade.criteria if not each.earned}
    problems = tuple(
        f"{suite} passes code that does nothing. Does it import the student's modules, and assert?"
        for suite in dict.fromkeys(c.suite for c in exercise.criteria if c.suite and c.points)
        if suite not in strict and not _only_looks_for_files(exercise, suite)
    )
    return AuditResult("Every suite tests the student's code", problems)


def _only_looks_for_files(exercise: Exercise, suite: str) -> bool:
    """Many Gradescope autograders have one suite that only checks for missing files."""
    assert exercise.solutions
    return b"check_submitted_files(" in (exercise.solutions / suite).read_bytes()


def check_mistakes(
    pool: Pool, exercise: Exercise, reference: Files, mistakes: Sequence[Mistake]
) -> AuditResult:
    usable = [mistake for mistake in mistakes if mistake.applies_to(reference)]
    problems = [
        f"{exercise.solutions}/mistakes.toml: key `edit` of mistakes entry"
        f" `{mistake.diagnosis.id}` looks for text that is not in the reference."
        for mistake in mistakes
        if mistake not in usable
    ]
    grades = grade_each(pool, (mistake.apply(reference) for mistake in usable))
    for mistake, grade in zip(usable, grades, strict=True):
        if fault := _wrong_stars(mistake, grade) or _wrong_hint(mistake, grade, mistakes):
            problems.append(f"mistakes.toml: `{mistake.diagnosis.id}` {fault}")
    claim = f"Each known mistake loses its stars and gets its hint ({len(mistakes)} tried)"
    return AuditResult(claim, tuple(problems))


def check_self_check(
    pool: Pool, exercise: Exercise, reference: Files, mistakes: Sequence[Mistake]
) -> AuditResult:
    """`pool` judges by the examples, as a handout's check.py does."""
    usable = [mistake for mistake in mistakes if mistake.applies_to(reference)]
    versions = [reference, *(mistake.apply(reference) for mistake in usable)]
    right, *grades = grade_each(pool, map(without_tests, versions))
    unchecked = [each.id for each in exercise.criteria if not exercise.has_example(each)]
    with_suite = [each for each in right.criteria if exercise.criterion(each.id).suite]
    with_suite = [each for each in with_suite if each.id not in unchecked]
    claim = "The self-check passes the reference, and is never stricter than the grader"
    if problems := [*lost_stars(right, with_suite)]:
        false = tuple(each.id for each in with_suite if not each.earned)
        return AuditResult(claim, tuple(problems), tuple(pool.warnings), false_examples=false)
    for mistake, grade in zip(usable, grades, strict=True):
        lost = _lost_and_not_waiting(exercise, grade)
        if extra := [each for each in lost if each not in mistake.lost]:
            problems.append(
                f"{exercise.examples.path} fails {_listed(extra)} on `{mistake.diagnosis.id}`,"
                " but that mistake should not lose that star."
            )
    bare = f'It says "not checked" for {_listed(unchecked)}, as there is no example.'
    return AuditResult(claim, tuple(problems), (bare,) * bool(unchecked))


def lost_stars(grade: Grade, results: Iterable[CriterionResult]) -> Iterator[str]:
    if grade.problem and not any(result.message for result in grade.criteria):
        yield grade.problem
    else:
        yield from (f"`{each.id}`: {each.message}" for each in results if not each.earned)


def _lost_and_not_waiting(exercise: Exercise, grade: Grade) -> list[str]:
    """The failed criteria, except those shown as waiting because an earlier one fails too."""
    lost = (each for each in progress_of(exercise, grade).statuses if each.result.earned is False)
    return [each.criterion.id for each in lost if each.criterion.suite and not each.waiting_on]


def _wrong_stars(mistake: Mistake, grade: Grade) -> str:
    if grade.needs_attention:
        return f"could not be judged: {grade.problem}"
    lost = {result.id: result.message for result in grade.criteria if not result.earned}
    if set(lost) == set(mistake.lost):
        return ""
    why = "".join(f"\n{each}: {lost[each]}" for each in lost if each not in mistake.lost)
    return f"loses {_listed(lost)}, but key `lost` says {_listed(mistake.lost)}.{why}"


def _wrong_hint(mistake: Mistake, grade: Grade, mistakes: Sequence[Mistake]) -> str:
    given = [result.diagnosis for result in grade.criteria if result.diagnosis]
    if mistake.diagnosis in given or any(each.id in OUTRANK_KNOWN_MISTAKES for each in given):
        return ""
    if any(f.kind == mistake.diagnosis.id for result in grade.criteria for f in result.findings):
        return "is shown only as a second mistake. Add `explains` to say which failures it causes."
    if others := [other.diagnosis.id for other in mistakes if other.diagnosis in given]:
        return f"gets the hint of {_listed(others)} instead of its own. Make that `when` stricter."
    if mistake.when.strip("() \n") == "False":
        return ""  # The author relies on the failure message, or on a general hint.
    return "does not get its hint: its `when` is false for that code, or raises an error."


def _listed(ids: Collection[str]) -> str:
    return ", ".join(f"`{each}`" for each in ids) or "nothing"
