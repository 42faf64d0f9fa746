"""Find a submission's row in a gradebook, from what its course site says about it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from autograder.base.name_folding import folded_words, plain_id, squashed
from autograder.base.records import Person
from autograder.results.people.directory import (
    NO_ROW,
    SEVERAL_ROWS,
    Directory,
    Lookup,
    People,
    PeopleIndex,
    merged,
)
from autograder.results.people.students import Work

OTHER_NAME = "the row with that number has another name"
MAY_BE_A_COUNT = "a number this short may be the folder's own numbering, not an id"
# These sites' downloads and gradebooks share a key. Brightspace's do not.
KEYED_SITES = {"canvas", "moodle", "blackboard", "nbgrader"}
SHORTEST_STUDENT_NUMBER = 5


class Roster:
    def __init__(
        self, site: str, people: Sequence[Person], work: Sequence[Work], exercise: str = ""
    ) -> None:
        self._site, self._work = site, work
        self._directory = Directory(people, accepts_site_keys=site == "canvas")
        self._has_groups = any(person.group for person in people)
        self._by_key = PeopleIndex(people, lambda p: [self._key(p.key)])
        self._by_group = PeopleIndex(people, lambda p: [p.group.replace("_", " ")])
        self._by_squashed_group = PeopleIndex(people, lambda p: [squashed(p.group)])
        self._assignments = _assignment_prefixes(work, exercise)

    def find_typed(self, name: str) -> Lookup:
        return self._directory.find(Person(0, name), may_be_id=True)

    def find(self, work: Work) -> Lookup:
        origin = work.origin
        # A group's folder ends in the group's number, which a stranger's row may have too.
        if members := self._members(work):
            is_one_group = len({member.group for member in members}) == 1
            return Lookup(members, "" if is_one_group else SEVERAL_ROWS, origin.site == self._site)
        if origin.site == self._site and self._site in KEYED_SITES and origin.site_id:
            found = self._by_key.find(self._key(origin.site_id))
            if self._site == "moodle" and len(found) == 1 and not self._is_folder_of(work, *found):
                return Lookup(found, OTHER_NAME)
            return Lookup.one_of(found, by_id=True)
        is_count = self._site == "canvas" and not origin.site and len(work.student) < 3
        if is_count and (found := self._by_key.find(self._key(work.student))):
            return Lookup(found, MAY_BE_A_COUNT)
        # In these downloads, a submission may be named after a login or another id.
        may_be_id = origin.site in ("", "nbgrader", "blackboard")
        by_evidence = self._directory.find(person_behind(work), may_be_id)
        if by_evidence.problem == NO_ROW and not origin.site:
            return Lookup.one_of(self._repository_owners(work.student))
        return by_evidence

    def _key(self, key: str) -> str:
        return key if self._site == "nbgrader" else plain_id(key)  # Its ids are folder names.

    def _members(self, work: Work) -> People:
        origin = work.origin
        if origin.site not in ("", "moodle") or not self._has_groups:
            return ()
        name = work.student if origin.site_id else origin.group or work.student
        parts = folded_words(name)
        # Moodle drops some signs from a folder's name, such as the one in `A/B`, and adds none.
        alike = self._by_squashed_group.find(squashed(name))
        return self._by_group.find(name.replace("_", " ")) or tuple(
            person for person in alike if len(folded_words(person.group)) >= len(parts)
        )

    def _is_folder_of(self, work: Work, person: Person) -> bool:
        """Whether the name on a Moodle folder confirms its number, which may be a group's or
        come from another assignment."""
        name = work.student
        if self._has_groups:  # Older sites write `Team Otter-Tomi Okafor`, a copy for each member.
            group, splits = squashed(person.group), list(_splits(name, "-"))
            name = next((rest for start, rest in splits if squashed(start) == group), name)
        anonymous = squashed(person.alias).rstrip("0123456789")  # As in `Participant 731`.
        if anonymous and anonymous == squashed(name).removesuffix(person.key):
            return True
        if named := self._directory.called(name):
            return person in named
        if self._has_groups or person in self._named_by_a_folder:
            return False
        if not person.name:
            return True
        # A name may gain a word between two downloads. A shared first name alone proves nothing.
        shorter, longer = sorted((set(folded_words(each)) for each in (name, person.name)), key=len)
        if len(shorter) > 1 and shorter <= longer:
            return True
        is_latin = squashed(person.name).isascii()
        return is_latin and _ascii(name) == _ascii(person.name) != ""  # It lost its accents.

    @cached_property
    def _named_by_a_folder(self) -> set[Person]:
        return {person for each in self._work for person in self._directory.called(each.student)}

    def _repository_owners(self, name: str) -> People:
        """Those whom `<assignment>-<login>` may mean. A zip of a repository adds its branch."""
        logins = [
            login
            for start, rest in _splits(name, "-_")
            if squashed(start) in self._assignments
            for login in (rest, re.sub("-(main|master)$", "", rest))
            if not login.isdigit() or len(login) >= SHORTEST_STUDENT_NUMBER
        ]
        return merged(*(self._directory.called(login, may_be_id=True) for login in logins))


def person_behind(work: Work) -> Person:
    """What the download says about whoever handed it in."""
    origin = work.origin
    number = origin.site_id if origin.site == "gradescope" else origin.student_number
    login = origin.site_id if origin.site == "blackboard" else ""
    return Person(0, work.student, login=login, student_number=number, email=origin.email)


def _assignment_prefixes(work: Sequence[Work], exercise: str) -> set[str]:
    """The exercise's name, and whatever most plain folders' names start with."""
    names = [each.student for each in work if not each.origin.site]
    starts = Counter(squashed(start) for name in names for start, _ in _splits(name, "-_"))
    shared = {start for start, count in starts.items() if count > max(1, len(names) / 2)}
    return {squashed(exercise), *shared} - {""}


def _splits(name: str, separators: str) -> Iterator[tuple[str, str]]:
    return ((name[:at], name[at + 1 :]) for at, sign in enumerate(name) if sign in separators)


def _ascii(name: str) -> str:
    return squashed(name.encode("ascii", "ignore").decode())
