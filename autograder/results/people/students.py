"""Find the submission for a name that the instructor typed, as in an overrides file."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from autograder.base.phrases import suggestion
from autograder.base.records import Grade, Person, Submission
from autograder.base.result_text import printable
from autograder.results.instructor_table import BadRow
from autograder.results.people.directory import Directory, People

Work = Submission | Grade
LONGEST_NAME = 300


class UnclearName(BadRow):
    """A name that does not identify exactly one student or criterion."""


class StudentFinder:
    def __init__(self, work: Iterable[Work], former: Iterable[Work] = ()) -> None:
        """`former` students were in an earlier run. A remembered file may still name them."""
        self._former = StudentFinder(earlier) if (earlier := list(former)) else None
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
        self._directory = Directory(people, accepts_site_keys=True)

    def __contains__(self, name: str) -> bool:
        return name in self._ids or bool(self.called(name))

    def called(self, name: str) -> list[str]:
        """The ids of all the submissions that a name may mean."""
        return sorted({self._by_row[person.row] for person in self._people_called(name)})

    def _people_called(self, name: str) -> People:
        return self._directory.called(name[:LONGEST_NAME], may_be_id=True)

    def find(self, name: str, noun: str = "student", *, by_member: bool = True) -> str:
        """The submission's id. An exact id always wins. `by_member` accepts a group member."""
        if self._former and name not in self and name in self._former:
            return self._former.find(name, noun)
        found = one_id(name, self._ids, self.called, noun)
        people = (
            () if by_member or not self._members else self._people_called(name.removeprefix("'"))
        )
        if people and self._members.issuperset(people):
            raise UnclearName(
                f"names {quoted(name)}, but would apply to their whole group: write {found}"
            )
        return found


def one_id(name: str, ids: Collection[str], called: Callable[[str], list[str]], noun: str) -> str:
    """The id itself, or else the only one that goes by this name."""
    if not name:
        raise UnclearName(f"names no {noun}")
    bare = name.removeprefix("'")  # grades.csv adds it to a name that looks like a formula.
    found = [exact for exact in (name, bare) if exact in ids][:1] or called(bare)
    if found[1:]:
        raise UnclearName(f"names {quoted(name)}, which could be {' or '.join(found[:10])}")
    if not found:
        near = suggestion(name[:80], ids)
        raise UnclearName(f"names {quoted(name)}, which matches no {noun}{near}")
    return found[0]


def quoted(cell: str) -> str:
    return f"`{printable(cell, 80)}`"
