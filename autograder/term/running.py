"""Grade a term: grade each homework, match the students, spend slip days, and add up totals."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.base.records import Person, Results
from autograder.intake.sites.canvas_fetch import INDEX, Index
from autograder.results.policy.penalties import Policy
from autograder.term.deadlines import Deadlines, canvas_time, class_due, deadlines_of, policies
from autograder.term.gradebook import TermGradebook
from autograder.term.homework_folders import HomeworkFolders
from autograder.term.students import Student, TermClass
from autograder.term.term_file import Homework, TermFile
from autograder.term.totals import Score, State, StudentTotal

_UNTIMED = "Work with no known time counts as on time. Give late work's times under `handed_in`."


@dataclass(slots=True)
class Term:
    file: TermFile
    out: Path
    indexes: dict[str, Index] = field(default_factory=dict)  # These four are by homework.
    results: dict[str, Results] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    policies: dict[str, Policy] = field(default_factory=dict)
    standings: list[StudentTotal] = field(default_factory=list)
    unclear_names: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # Besides those of single homeworks.
    notes: list[str] = field(default_factory=list)
    uploads: dict[str, bytes] = field(default_factory=dict)


def grade_term(file: TermFile, out: Path, jobs: int | None = None) -> Term:
    book = TermGradebook(file.gradebook) if file.gradebook else None
    term, folders = Term(file, out), HomeworkFolders(out, file.kit, jobs)
    for homework in file.homeworks:
        _grade(term, homework, folders)
    graded = [each for each in file.homeworks if each.name in term.results]

    site, listed = (book.site, book.people) if book else _canvas_roster(term.indexes)
    work = {name: results.grades for name, results in term.results.items()}
    students = TermClass(site, listed, work, file.people)
    extra = {s: d for name, d in file.extra_days.items() for s in students.find(name, "extra_days")}
    left = {student for name in file.left for student in students.find(name, "left")}
    gone = _no_longer_enrolled(term.indexes)
    left |= {each for each in students.students if each.person.key in gone}
    # Work can count as missing only for a homework that was graded, or fetched from Canvas.
    known = (term.results.keys() | term.indexes.keys()) - term.errors.keys()
    deadlines, lost = {}, list[str]()
    for homework in (each for each in file.homeworks if each.name in known):
        own = deadlines_of(homework, term.indexes.get(homework.name), students, extra)
        own.excused |= left
        deadlines[homework.name] = own
        if results := term.results.get(homework.name):
            if book and not homework.gradebook:
                book.add(own, results, students)
            former = _owners_of_lost_work(homework.name, results, students, folders)
            lost += _lost_work_questions(own, former, students)
            unknown = sorted({each.label for each in former if not students.possibly(each)})
            if unknown and not listed:
                term.notes.append(
                    f"{homework.name}: the work of {listing(unknown)} is no longer there. No"
                    " other work has such a name, so the term leaves them out."
                )

    term.policies = policies(deadlines.values(), students, file.slip_days)
    for homework in (each for each in graded if each.name in term.policies):
        if rescored := folders.rescored(homework, term.policies[homework.name]):
            term.results[homework.name] = rescored

    members = [each for each in students.students if each not in left]
    members.sort(key=lambda each: (each.name.casefold(), each.id))
    columns = [[*_scores(term, each, deadlines.get(each.name), members)] for each in file.homeworks]
    for student, *scores in zip(members, *columns, strict=True):
        term.standings.append(StudentTotal.of(student, scores, file.drop_lowest))
    term.notes += _warnings(term.results)
    term.unclear_names = students.unclear_names
    term.questions = [
        *term.unclear_names,
        *_identity_questions(students, members if listed else ()),
        *lost,
    ]
    if book:
        filled = book.fill(term.results, deadlines, students)
        term.uploads.update(filled.files)
        term.questions += book.questions
        (term.questions if filled.needs_attention else term.notes).extend(filled.warnings)
    return term


def _grade(term: Term, homework: Homework, folders: HomeworkFolders) -> None:
    """One homework that cannot be graded does not stop the others."""
    name, index = homework.name, None
    if homework.assignment and (path := homework.submissions / INDEX).exists():
        index = term.indexes[name] = Index.parse(path.read_bytes())
        if not any(entry.attempt for entry in index.entries):
            return
    elif homework.assignment and (term.out / name).exists():
        term.errors[name] = f"{path} is gone, with its deadlines and excusals: run `grade fetch`."
        return
    due, rules = class_due(homework, index), homework.rules
    try:
        results = folders.graded(homework, replace(rules, due=due) if due else None)
    except UsageError as error:
        term.errors[name] = str(error)
        return
    if results:
        term.results[name] = results
        if not homework.submissions.exists():
            gone = f"{homework.submissions} is not there"
            term.notes.append(f"{name}: {gone}, so the work that was graded earlier counts.")
        if not due and (rules.per_day or rules.max_days is not None):
            term.notes.append(f"{name} has no `due`, so none of its work counts as late.")
    elif due and due < datetime.now(timezone.utc):
        cure = "run `grade fetch`" if homework.assignment else f"save it as {homework.submissions}"
        term.notes.append(f"{name} is past due, but has no work, so no total counts it: {cure}.")


def _warnings(results: Mapping[str, Results]) -> list[str]:
    """Each once, with the homeworks that have it. Their reports have the whole text."""
    names = defaultdict(list)
    for name, each in results.items():
        for warning in each.warnings:
            is_about_times = warning.startswith("No penalty, as no time")
            names[_UNTIMED if is_about_times else textwrap.shorten(warning, 300)].append(name)
    return [f"{listing(homeworks)}: {warning}" for warning, homeworks in names.items()]


def _canvas_roster(indexes: Mapping[str, Index]) -> tuple[str, list[Person]]:
    by_age = sorted(indexes.values(), key=lambda each: each.fetched_at)
    entries = {entry.user: entry for index in by_age for entry in index.entries}.values()
    people = [
        Person(row, each.name, each.user, each.login, each.student_number, each.email)
        for row, each in enumerate(entries)
    ]
    return "canvas" * bool(people), people


def _no_longer_enrolled(indexes: Mapping[str, Index]) -> set[str]:
    """Each fetch has the whole roster of its day, whichever homework it was for."""
    users = {entry.user for index in indexes.values() for entry in index.entries}
    for latest in sorted(indexes.values(), key=lambda each: each.fetched_at)[-1:]:
        users -= {entry.user for entry in latest.entries}.difference(latest.left)
    return users


def _scores(
    term: Term, homework: Homework, deadlines: Deadlines | None, students: Sequence[Student]
) -> Iterator[Score]:
    name = homework.name
    if deadlines is None:
        score = Score(homework, "waiting" if name in term.errors else "upcoming")
        yield from [score] * len(students)
        return
    results, policy, index = term.results.get(name), term.policies.get(name), term.indexes.get(name)
    grades = {each.id: each for each in results.grades} if results else {}
    # Work is missing only if it was due when Canvas was last asked.
    known_until = index and canvas_time(index.fetched_at) or datetime.now(timezone.utc)
    has_unowned_work = bool(results and results.ledger.unowned_work)
    for student in students:
        grade = grades.get(student.work[name].id) if name in student.work else None
        due = deadlines.of(student)
        state: State = "missing"
        if student in deadlines.excused:
            state = "excused"
        elif name in student.in_doubt or (grade.needs_attention if grade else has_unowned_work):
            state = "waiting"
        elif grade:
            state = "scored"
        elif known_until <= due + homework.rules.grace if due else not results:
            state = "upcoming"
        slip_days = policy.slip_days.get(grade.id, 0) if policy and grade else 0
        yield Score(homework, state, grade, due, slip_days * (state != "excused"))


def _owners_of_lost_work(
    name: str, results: Results, students: TermClass, folders: HomeworkFolders
) -> list[Person]:
    owners = {g.id: [each.person for each in students.owners(name, g.id)] for g in results.grades}
    return folders.owners_of_lost_work(name, owners)


def _lost_work_questions(
    deadlines: Deadlines, former: Sequence[Person], students: TermClass
) -> Iterator[str]:
    """Work that has left the download is no 0 until the instructor says so."""
    name, missing = deadlines.homework.name, deadlines.homework.missing
    settled = deadlines.excused.union(*(students.find(each, "missing", name) for each in missing))
    had_work = {student for person in former for student in students.possibly(person)}
    for student in filter((had_work - settled).__contains__, students.students):
        if name not in (*student.work, *student.in_doubt):
            student.in_doubt.add(name)
            yield (
                f"{student.name} had work in {name}, but it is no longer there. Add it again, or"
                f' write missing = ["{student.id}"] in that homework to count it as 0.'
            )


def _identity_questions(students: TermClass, expected_on_list: Sequence[Student]) -> Iterator[str]:
    for homework, match in students.doubts:
        people = " or ".join(person.label for person in match.people)
        yield (
            f"In {homework}, `{match.label}` may be the work of {people}, but {match.problem}."
            f" Say whose it is in the `people` file, with a row for `{match.id}`."
        )
    homeworks = Counter(name for each in students.students for name in each.work)
    linked = {
        n for each in students.students if each.is_listed or len(each.work) > 1 for n in each.work
    }
    if len(apart := [n for n, count in homeworks.items() if count > 2]) > 1:
        for name in (name for name in apart if name not in linked):
            yield f"No student in {name} matches one in another homework: add a `people` file."
    for student in (each for each in expected_on_list if not each.is_listed):
        yield (
            f"{student.name} ({student.id}) handed in {', '.join(student.work)}, but is not on the"
            " class list. Say who it is in the `people` file, or add the name to `left`."
        )
