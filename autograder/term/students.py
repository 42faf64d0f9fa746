"""Match each homework's submissions to the term's students, as gradebook rows are matched."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.name_folding import folded_words
from autograder.base.records import Grade, Person, Submission
from autograder.intake.handins import HandIn
from autograder.intake.ids import unique_ids
from autograder.results.people.directory import NO_ROW, OTHER_ID
from autograder.results.people.matching import Named, RowMatch, match_all
from autograder.results.people.people_file import read_people
from autograder.results.people.roster import person_behind
from autograder.results.people.students import StudentFinder, UnclearName

# Moodle numbers the students anew for each assignment.
_LASTING_KEYS = ("canvas", "blackboard", "nbgrader")


@dataclass(eq=False, slots=True)
class Student:
    person: Person
    is_listed: bool  # In the gradebook, or on Canvas's roster.
    id: str = ""
    work: dict[str, Grade] = field(default_factory=dict)  # By homework.
    in_doubt: set[str] = field(default_factory=set)  # Homeworks with work that may be theirs.

    @property
    def name(self) -> str:
        return self.person.name or self.person.label


class TermClass:
    """With no class list, the students are those who have handed anything in."""

    def __init__(
        self,
        site: str,
        listed: Sequence[Person],
        work: Mapping[str, Sequence[Grade]],
        people: Path | None = None,
    ) -> None:
        if not listed:
            work = {homework: _by_login(homework, work) for homework in work}
        self._names_in = [{_words(g.student) for g in grades} for grades in work.values()]
        everything = {grade.id: grade for grades in work.values() for grade in grades}
        sites = Counter(
            g.origin.site for g in everything.values() if g.origin.site in _LASTING_KEYS
        )
        self._site = site or max(sites, key=sites.__getitem__, default="")
        self._has_list = bool(listed)
        self._students = {person: Student(person, is_listed=True) for person in listed}
        self.unclear_names: list[str] = []  # A question about each that `find` was given.
        self.doubts: list[tuple[str, RowMatch]] = []  # Each with its homework.
        typed = (
            read_people(people, StudentFinder(everything.values())) if people and everything else {}
        )
        # Work with the site's key goes first, so that work with only a name finds its student.
        for has_key in (True, False):
            for homework, grades in work.items():
                batch = [g for g in grades if bool(self._key_of(g)) == has_key]
                named = {g.id: g.people for g in batch if g.people[1:]} | typed
                self._add(homework, batch, named)
        self.students = list(self._students.values())
        self._owners: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in self.students:
            for homework, grade in student.work.items():
                self._owners[homework, grade.id].append(student)
        self._name_everyone()

    def owners(self, homework: str, submission: str) -> list[Student]:
        return self._owners.get((homework, submission), [])

    def find(self, name: str, key: str, homework: str = "") -> list[Student]:
        """The student or group meant by a name under this key of term.toml."""
        try:
            return self.owners(homework, name) or [self._by_id[self._names.find(name.strip())]]
        except UnclearName as complaint:
            if self.students:
                where = f" of {homework}" * bool(homework)
                self.unclear_names.append(f"In the term's file, `{key}`{where} {complaint}.")
            return []

    def possibly(self, person: Person) -> list[Student]:
        """Who this person of an earlier run may be now."""
        same = [each for each in self.students if person.key and each.person.key == person.key]
        named = (self._by_id[each] for each in self._names.called(person.name))
        return same or [each for each in named if not (person.key and each.person.key)]

    def _key_of(self, grade: Grade) -> str:
        is_lasting = grade.origin.site == self._site and self._site in _LASTING_KEYS
        return grade.origin.site_id if is_lasting else ""

    def _add(self, homework: str, grades: Sequence[Grade], named: Named) -> None:
        by_id = {grade.id: _with_all_evidence(grade) for grade in grades}
        matches = match_all(self._site, list(self._students), list(by_id.values()), homework, named)
        new: dict[str, Person] = {}
        for match in sorted(matches, key=lambda each: bool(each.problem)):
            grade, people, problem = by_id[match.id], match.people, match.problem
            is_new = problem == NO_ROW or (problem == OTHER_ID and not self._has_list)
            if is_new and not match.is_named and (alike := self._alike(homework, grade)):
                people, problem = alike, "only a part of the name is the same"
            elif is_new:
                names = (each.name for each in named.get(grade.id, ()))
                typed = next((n for n in names if match.label.startswith(f"{n}, of ")), "")
                person = new.setdefault(typed or grade.id, self._person(grade, typed))
                self._students.setdefault(person, Student(person, is_listed=False))
                people, problem = (person,), ""
            students = [self._students[person] for person in people]
            if not problem and any(
                each.work.get(homework, grade) is not grade for each in students
            ):
                problem = "there is another submission of theirs"
            for student in students:
                if problem:
                    student.in_doubt.add(homework)
                else:
                    student.work[homework] = grade
            if problem:
                self.doubts.append((homework, replace(match, people=people, problem=problem)))

    def _alike(self, homework: str, grade: Grade) -> tuple[Person, ...]:
        """`ada` or `Ada Married` may be last week's `Ada Sample`. Ask, or she seems missing."""
        if self._key_of(grade) or not (ours := _words(grade.student)):
            return ()
        has_real_name = grade.origin.site in ("moodle", "brightspace") and not self._has_list
        return tuple(
            person
            for person, student in self._students.items()
            if homework not in student.work and (theirs := _words(person.name))
            if {*ours} < {*theirs}
            or {*theirs} < {*ours}
            or (has_real_name and ours[0] == theirs[0])
            if not any(map(str.isdigit, {*ours} ^ {*theirs}))
            if not any({ours, theirs} <= names for names in self._names_in)  # Then they are two.
        )

    def _person(self, grade: Grade, typed: str) -> Person:
        row = -1 - len(self._students)
        if typed:
            return Person(row, typed)
        key, alias = self._key_of(grade), grade.id if grade.id != grade.student else ""
        return replace(person_behind(grade), row=row, key=key, alias=alias, section=grade.section)

    def _name_everyone(self) -> None:
        """A student's id is that of their first submission, unless that was a group's."""
        own = {
            each: [g for name, g in each.work.items() if len(self.owners(name, g.id)) == 1]
            for each in self.students
        }
        wanted = [
            HandIn(grades[0].id if grades else each.name, (), "" if grades else each.person.key)
            for each, grades in own.items()
        ]
        spellings = []
        for (student, grades), unique in zip(own.items(), unique_ids(wanted, {}), strict=True):
            student.id = unique
            names = dict.fromkeys(Person(0, g.student, login=g.id) for g in grades)
            spellings.append(Submission(unique, student.name, people=(student.person, *names)))
        self._by_id = {student.id: student for student in self.students}
        self._names = StudentFinder(spellings)


def _words(name: str) -> tuple[str, ...]:
    return tuple(folded_words(name))


def _by_login(homework: str, work: Mapping[str, Sequence[Grade]]) -> list[Grade]:
    """The repositories `lab1-ada` and `lab2-ada` are both ada's."""
    names = [grade.student for grade in work[homework]]
    others = [grade.student for name in work if name != homework for grade in work[name]]
    start = os.path.commonprefix(names).rpartition("-")[0] + "-"
    if not (names[1:] and others) or any(name.startswith(start) for name in others):
        start = f"{homework}-"
    return [replace(each, student=each.student.removeprefix(start)) for each in work[homework]]


def _with_all_evidence(grade: Grade) -> Grade:
    """A homework's own gradebook or people file may know more than its download."""
    if len(grade.people) != 1:
        return grade
    person, origin = grade.people[0], grade.origin
    number = origin.student_number or person.student_number
    origin = replace(origin, email=origin.email or person.email, student_number=number)
    return replace(grade, student=person.name or grade.student, origin=origin)
