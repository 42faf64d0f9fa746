"""Which submission a name means, when the instructor has typed it."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.base.phrases import suggestion
from autograder.base.records import Grade, Person, Submission
from autograder.base.result_text import printable
from autograder.results.people.directory import Directory, People

Work = Submission | Grade
LONGEST_NAME = 300


class UnclearName(Exception):
    """The rest of a sentence that starts with where the name stands: "row 3 ..."."""


class UnknownName(UnclearName):
    """It fits nobody, rather than several."""


class Students:
    def __init__(self, work: Iterable[Work]) -> None:
        self._ids: dict[str, None] = {}
        self._members: set[Person] = set()
        people: list[Person] = []
        for row, each in enumerate(work):
            self._ids[each.id] = None
            origin = each.origin
            own = [replace(person, row=row) for person in each.people]
            self._members.update(own if own[1:] else ())
            people += [
                *own,
                Person(row, each.student, origin.site_id, "", origin.student_number, origin.email),
                Person(row, each.id, login=each.id),
            ]
        self._by_row = list(self._ids)
        self._directory = Directory(people, keys_are_typed=True)

    def __contains__(self, name: str) -> bool:
        return name in self._ids or bool(self.called(name))

    def called(self, name: str) -> list[str]:
        """The ids of all the submissions that a name may mean."""
        return sorted({self._by_row[person.row] for person in self._people_called(name)})

    def _people_called(self, name: str) -> People:
        return self._directory.called(name[:LONGEST_NAME], may_be_id=True)

    def find(self, name: str, noun: str = "student", *, by_member: bool = True) -> str:
        """The submission's id. An exact id always wins. `by_member`: a group's member will do."""
        if not name:
            raise UnclearName(f"names no {noun}")
        # In grades.csv an apostrophe guards a name that looks like a formula.
        unguarded = name.removeprefix("'")
        for exact in (name, unguarded):
            if exact in self._ids:
                return exact
        ids, quoted = self.called(unguarded), f"`{printable(name, 80)}`"
        if len(ids) == 1:
            if by_member or not self._members.issuperset(self._people_called(unguarded)):
                return ids[0]
            raise UnclearName(f"names {quoted}, but would hold for all of a group: write {ids[0]}")
        if ids:
            raise UnclearName(f"names {quoted}, which could be {' or '.join(ids[:10])}")
        near = suggestion(name[:80], self._ids)
        raise UnknownName(f"names {quoted}, which matches no {noun}{near}")
