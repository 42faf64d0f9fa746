"""Each student's own deadline for a homework, and the slip days that their late work uses."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone

from autograder.base.records import Grade
from autograder.intake.sites.canvas_fetch import Index
from autograder.results.policy.penalties import Policy
from autograder.term.students import Student, TermClass
from autograder.term.term_file import Homework

NEVER = datetime(2999, 1, 1, tzinfo=timezone.utc)


@dataclass(slots=True)
class Deadlines:
    """The deadlines of one homework."""

    homework: Homework
    due: datetime | None
    own: dict[Student, datetime] = field(default_factory=dict)  # Where it is not `due`.
    handed_in: dict[Student, datetime] = field(default_factory=dict)
    excused: set[Student] = field(default_factory=set)

    def of(self, student: Student) -> datetime | None:
        return self.own.get(student, self.due)


def canvas_time(text: str) -> datetime | None:
    return datetime.fromisoformat(text.replace("Z", "+00:00")) if text else None


def class_due(homework: Homework, index: Index | None) -> datetime | None:
    """term.toml's date wins over Canvas's. If Canvas has only section dates, take the earliest."""
    if homework.due or not index:
        return homework.due
    first = min((entry.due_at for entry in index.entries if entry.due_at), default="")
    return canvas_time(index.due_at or first)


def deadlines_of(
    homework: Homework, index: Index | None, students: TermClass, extra_days: Mapping[Student, int]
) -> Deadlines:
    found = Deadlines(homework, class_due(homework, index))
    if index:
        _add_from_canvas(found, index, students)
    for key, times in (("extensions", found.own), ("handed_in", found.handed_in)):
        for name, time in getattr(homework, key).items():
            times.update(dict.fromkeys(students.find(name, key, homework.name), time))
    for name in homework.excused:
        found.excused.update(students.find(name, "excused", homework.name))
    for student, days in extra_days.items():
        due, grade = found.of(student), student.work.get(homework.name)
        if due and grade and student not in found.own:
            due = replace(homework.rules, due=due).due_on_site(grade)
        if due and due < NEVER:
            # In local time, so that 23:59 stays 23:59 when the clocks change.
            later = due.astimezone(homework.rules.zone or timezone.utc) + timedelta(days)
            found.own[student] = later.astimezone(timezone.utc)
    return found


def _add_from_canvas(found: Deadlines, index: Index, students: TermClass) -> None:
    entries = {entry.user: entry for entry in index.entries}
    for student in students.students:
        grade = student.work.get(found.homework.name)
        entry = entries.get(grade and grade.origin.site_id or student.person.key)
        if entry is None:  # Enrolled since the fetch.
            found.own[student] = NEVER
            continue
        if entry.due_at != index.due_at:
            found.own[student] = canvas_time(entry.due_at) or NEVER
        if entry.late_status in ("none", "extended") and entry.attempt:
            found.own[student] = NEVER
        elif entry.late_status == "late" and entry.due_at and (due := found.of(student)):
            found.handed_in[student] = due + timedelta(seconds=entry.seconds_late)
        if entry.excused:
            found.excused.add(student)


def policies(
    all_deadlines: Iterable[Deadlines], students: TermClass, slip_days: int
) -> dict[str, Policy]:
    """Each dated homework's policy. Slip days go to the earliest late work first."""
    used, found = Counter[Student](), {}
    for deadlines in sorted(all_deadlines, key=lambda each: each.due or NEVER):
        if deadlines.due is None:
            continue
        name, spent = deadlines.homework.name, {}
        work = {s.work[name].id: s.work[name] for s in students.students if name in s.work}
        policy = _without_slip_days(deadlines, deadlines.due, work.values(), students)
        for grade in work.values():
            owners = [s for s in students.owners(name, grade.id) if s not in deadlines.excused]
            late = policy.days_late(grade) or 0
            days = min(late, slip_days - max((used[each] for each in owners), default=slip_days))
            if days:
                spent[grade.id] = days
                used.update(dict.fromkeys(owners, days))
        found[name] = replace(policy, slip_days=spent)
    return found


def _without_slip_days(
    deadlines: Deadlines, due: datetime, grades: Iterable[Grade], students: TermClass
) -> Policy:
    """A group has the latest deadline of its members."""
    extensions, handed_in = {}, {}
    for grade in grades:
        owners = students.owners(deadlines.homework.name, grade.id)
        if (own := max(deadlines.own.get(each, due) for each in owners)) != due:
            # Work that has no deadline is shown as due when it came.
            extensions[grade.id] = own == NEVER and canvas_time(grade.origin.attempt) or own
        if times := [deadlines.handed_in[each] for each in owners if each in deadlines.handed_in]:
            handed_in[grade.id] = max(times)
    return replace(deadlines.homework.rules, due=due, extensions=extensions, handed_in=handed_in)
