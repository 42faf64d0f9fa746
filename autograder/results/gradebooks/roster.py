"""Which rows one submission may belong in. What is not certain is reported, never guessed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from autograder.base.name_folding import folded_words, plain_id, rotations, squashed, words
from autograder.base.records import Grade

NO_ROW = "it has no row for them"
OTHER_ID = "the row with that name has another id"
OTHER_NAME = "the row with that number has another name"
SEVERAL_ROWS = "several rows fit"
# These sites' downloads and gradebooks share a key. Brightspace's do not.
KEYED_SITES = {"canvas", "moodle", "blackboard", "nbgrader"}


@dataclass(frozen=True, slots=True)
class Person:
    """A student on the roster."""

    row: int
    name: str = ""  # "First Last", or "Last, First".
    key: str = ""  # What `Origin.site_id` holds for a download from the same site.
    login: str = ""
    student_number: str = ""
    email: str = ""
    group: str = ""
    alias: str = ""  # Moodle's "Participant 731".

    @property
    def label(self) -> str:
        known_as = self.login or self.email or self.student_number or self.alias or self.key
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as

    @property
    def address(self) -> str:
        return self.email or (self.login if "@" in self.login else "")


@dataclass(frozen=True, slots=True)
class Match:
    """A submission's rows. With a `problem`, they are only those that might be meant."""

    grade: Grade
    people: tuple[Person, ...] = ()
    problem: str = ""
    by_id: bool = False
    is_group: bool = False

    @property
    def label(self) -> str:
        student, known_as = self.grade.student, self.grade.origin.site_id or self.grade.id
        return student if known_as == student else f"{student} ({known_as})"


class _Index:
    """People by any of their spellings."""

    def __init__(
        self, people: Sequence[Person], spellings: Callable[[Person], Iterable[Hashable]]
    ) -> None:
        self._people: dict[Hashable, list[Person]] = defaultdict(list)
        for person in people:
            for spelling in filter(None, spellings(person)):
                self._people[spelling].append(person)

    def find(self, *spellings: Hashable) -> tuple[Person, ...]:
        found = (person for spelling in spellings for person in self._people.get(spelling, ()))
        return tuple(dict.fromkeys(found))


class Roster:
    def __init__(self, site: str, people: Sequence[Person]) -> None:
        self.site = site
        self.has_groups = any(person.group for person in people)
        self.by_key = _Index(people, lambda p: [self._key(p.key)])
        self.by_id = _Index(
            people, lambda p: map(plain_id, (p.login, p.student_number, p.email, p.alias))
        )
        self.by_mailbox = _Index(people, lambda p: [_mailbox(p.login), _mailbox(p.email)])
        self.by_name = _Index(people, lambda p: [_any_order(words(p.name))])
        self.by_folded_name = _Index(people, lambda p: _run_together(p.name))
        self.by_group = _Index(people, lambda p: [p.group.replace("_", " ")])
        self.by_folded_group = _Index(people, lambda p: [squashed(p.group)])

    def match(self, grade: Grade) -> Match:
        origin = grade.origin
        has_key = origin.site == self.site and self.site in KEYED_SITES and bool(origin.site_id)
        # A group's folder ends in the group's number, which a stranger's row may have too.
        if members := self._members(grade):
            if len({member.group for member in members}) > 1:
                return Match(grade, members, SEVERAL_ROWS)
            return Match(grade, members, by_id=origin.site == self.site, is_group=True)
        if has_key:
            found = self.by_key.find(self._key(origin.site_id))
            if self.site == "moodle" and len(found) == 1 and not self._is_folder_of(grade, *found):
                return Match(grade, found, OTHER_NAME)
            return _only(grade, found, by_id=True)

        login = origin.site_id if origin.site == "blackboard" else ""
        number = origin.site_id if origin.site == "gradescope" else ""
        if found := self.by_id.find(*map(plain_id, (login, number, origin.email))):
            return _only(grade, found, by_id=True)
        found = self._called(grade)
        fitting = tuple(
            person
            for person in found
            if not _differ(_mailbox(login), _mailbox(person.login))
            and not _differ(number, person.student_number)
            and not _differ(origin.email, person.address)
        )
        if len(fitting) > 1:  # An address or a login may still tell namesakes apart.
            owners = self.by_mailbox.find(_mailbox(origin.email), _mailbox(login))
            fitting = tuple(person for person in fitting if person in owners) or fitting
        return Match(grade, found, OTHER_ID) if found and not fitting else _only(grade, fitting)

    def _key(self, key: str) -> str:
        return key if self.site == "nbgrader" else plain_id(key)  # Its ids are folder names.

    def _members(self, grade: Grade) -> tuple[Person, ...]:
        origin = grade.origin
        if origin.site not in ("", "moodle"):
            return ()
        name = grade.student if origin.site_id else origin.group or grade.student
        members = self.by_group.find(name.replace("_", " "))
        return members or self.by_folded_group.find(squashed(name))

    def _is_folder_of(self, grade: Grade, person: Person) -> bool:
        """Whether the name on a Moodle folder bears out its number."""
        on_folder, in_row = set(folded_words(grade.student)), set(folded_words(person.name))
        if on_folder & set(folded_words(person.alias.rstrip("0123456789"))):
            return True  # Blind marking.
        if self.has_groups:
            return bool(in_row) and in_row <= on_folder
        # A name may have been changed, or its accents garbled, between the two downloads.
        return (
            not in_row or bool(in_row & on_folder) or _ascii(person.name) == _ascii(grade.student)
        )

    def _called(self, grade: Grade) -> tuple[Person, ...]:
        """Those whom the submission's own name may mean, by the strictest reading that fits."""
        name, origin = grade.student, grade.origin
        # Where a site did not put a person's name there, it may just as well be an id.
        as_id = plain_id(name) if origin.site in ("", "nbgrader", "blackboard") else ""
        as_key = as_id if self.site == "canvas" and not origin.site else ""
        return (
            tuple(dict.fromkeys(self.by_id.find(as_id) + self.by_key.find(as_key)))
            or self.by_name.find(_any_order(words(name)))
            or self.by_folded_name.find(_any_order(folded_words(name)), squashed(name))
            or self.by_mailbox.find(as_id)
        )


def _only(grade: Grade, found: tuple[Person, ...], by_id: bool = False) -> Match:
    problem = NO_ROW if not found else SEVERAL_ROWS if len(found) > 1 else ""
    return Match(grade, found, problem, by_id)


def _any_order(parts: list[str]) -> tuple[str, ...]:
    return tuple(sorted(parts))


def _run_together(name: str) -> list[Hashable]:
    """A folded name as words in any order, and as one word that may start at any of them."""
    parts = folded_words(name)[:12]
    return [_any_order(parts), *rotations(parts)]


def _mailbox(address: str) -> str:
    return plain_id(address.partition("@")[0])


def _differ(ours: str, theirs: str) -> bool:
    return bool(ours and theirs) and plain_id(ours) != plain_id(theirs)


def _ascii(name: str) -> str:
    return squashed(name.encode("ascii", "ignore").decode())
