"""Find the person that an id or a name refers to. An uncertain match is reported, not guessed."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.base.name_folding import folded_words, plain_id, rotations, squashed, words
from autograder.base.records import Person

People = tuple[Person, ...]

NO_ROW = "it has no row for them"
OTHER_ID = "the row with that name has another id"
SEVERAL_ROWS = "several rows fit"
MOST_WORDS = 12
# Encodings that unzip programs wrongly use for a UTF-8 file name.
GARBLING_CODECS = ("cp437", "cp850", "cp866", "cp1252", "latin-1", "mac-roman")


@dataclass(frozen=True, slots=True)
class Lookup:
    """The result of a search. If there is a `problem`, `people` are only candidates."""

    people: People = ()
    problem: str = ""
    by_id: bool = False

    @classmethod
    def one_of(cls, people: People, by_id: bool = False) -> "Lookup":
        return cls(people, NO_ROW if not people else SEVERAL_ROWS if people[1:] else "", by_id)


class PeopleIndex:
    """People by their spellings. An empty spelling finds nobody."""

    def __init__(
        self, people: Sequence[Person], spellings: Callable[[Person], Iterable[Hashable]]
    ) -> None:
        self._everyone, self._spellings = people, spellings

    @cached_property
    def _people(self) -> dict[Hashable, list[Person]]:
        people = defaultdict(list)
        for person in self._everyone:
            for spelling in filter(None, self._spellings(person)):
                people[spelling].append(person)
        return people

    def find(self, *spellings: Hashable) -> People:
        return merged(*(self._people.get(spelling, ()) for spelling in filter(None, spellings)))


class Directory:
    def __init__(self, people: Sequence[Person], accepts_site_keys: bool = False) -> None:
        """`accepts_site_keys` lets a typed name also match the site's own id for a person."""
        self._by_login = PeopleIndex(people, lambda p: [plain_id(p.login)])
        self._by_number = PeopleIndex(people, lambda p: [plain_id(p.student_number)])
        self._by_email = PeopleIndex(people, lambda p: [plain_id(_address(p))])
        self._by_any_id = PeopleIndex(
            people, lambda p: [*_ids(p), plain_id(p.key) * accepts_site_keys]
        )
        self._by_mailbox = PeopleIndex(people, lambda p: [_mailbox(p.login), _mailbox(p.email)])
        self._by_name = PeopleIndex(people, lambda p: [_any_order(words(p.name.casefold()))])
        self._by_folded_name = PeopleIndex(people, lambda p: _folded_spellings(p.name))
        self._by_garbled_name = PeopleIndex(people, lambda p: _garbled_spellings(p.name))

    def find(self, known: Person, may_be_id: bool = False) -> Lookup:
        """An id is compared with ids of its own kind, and a name that `may_be_id` with all."""
        owners = merged(
            self._by_login.find(plain_id(known.login)),
            self._by_number.find(plain_id(known.student_number)),
            self._by_email.find(plain_id(known.email)),
        )
        named = self.called(known.name, may_be_id)
        if owners:
            # A mistyped id may be a classmate's. Then the name points at another row.
            return Lookup.one_of(owners if owners[0] in named else merged(owners, named), True)
        fitting = tuple(person for person in named if not _has_other_ids(person, known))
        if fitting[1:]:  # An address or a login may still tell namesakes apart.
            owners = self._by_mailbox.find(_mailbox(known.email), _mailbox(known.login))
            fitting = tuple(person for person in fitting if person in owners) or fitting
        return Lookup(named, OTHER_ID) if named and not fitting else Lookup.one_of(fitting)

    def called(self, name: str, may_be_id: bool = False) -> People:
        """Everyone that a name may mean. Looser spellings are tried only if stricter ones fail."""
        as_id = plain_id(name) * may_be_id
        namesakes = self._by_name.find(_any_order(words(name.casefold())))
        spelling = _any_order(words(name))
        is_exact = any(_any_order(words(person.name)) == spelling for person in namesakes)
        owners = self._by_any_id.find(as_id)
        return (
            (merged(owners, namesakes) if owners or is_exact else ())
            or self._without_accents(name)
            or self._by_garbled_name.find(_parts(name))
            or self._by_mailbox.find(as_id)
        )

    def _without_accents(self, name: str) -> People:
        alike = self._by_folded_name.find(*_folded_spellings(name))
        return tuple(person for person in alike if _is_same_name(name, person.name))


def merged(*groups: Iterable[Person]) -> People:
    return tuple(dict.fromkeys(person for group in groups for person in group))


def _is_same_name(ours: str, theirs: str) -> bool:
    """Spaces and accents may be left out, but different accents make another name: Hà and Hạ."""
    parts, other_parts = folded_words(ours), folded_words(theirs)
    if len(parts) == len(other_parts) and sorted(parts) != sorted(other_parts):
        return False
    accents, other_accents = _accented(ours), _accented(theirs)
    return accents <= other_accents or other_accents <= accents


def _accented(name: str) -> Counter[str]:
    letters = unicodedata.normalize("NFKC", name.casefold())
    return Counter(each for each in letters if each.isalpha() and squashed(each) != each)


def _any_order(parts: list[str]) -> tuple[str, ...]:
    """Numbers keep their order: `team 1 2` is not `team 2 1`."""
    return tuple(sorted(parts, key=lambda part: "" if part.isdigit() else part))


def _may_be_joined(parts: list[str]) -> bool:
    return len(parts) <= MOST_WORDS and sum(any(map(str.isdigit, part)) for part in parts) < 2


def _folded_spellings(name: str) -> list[Hashable]:
    """The words in any order, and as one word that may start at any of them."""
    parts = folded_words(name)
    return [_any_order(parts), *(rotations(parts) if _may_be_joined(parts) else ())]


def _garbled_spellings(name: str) -> list[Hashable]:
    if name.isascii():
        return []
    forms = {unicodedata.normalize(form, name).encode(errors="replace") for form in ("NFC", "NFD")}
    return [_parts(form.decode(codec, "replace")) for form in forms for codec in GARBLING_CODECS]


def _parts(name: str) -> tuple[str, ...]:
    """Unlike `words`, this keeps symbols, since a garbled name is mostly symbols."""
    return tuple(sorted(unicodedata.normalize("NFC", name).replace(",", " ").split()))


def _ids(person: Person) -> list[str]:
    return list(map(plain_id, (person.login, person.student_number, person.email, person.alias)))


def _has_other_ids(person: Person, known: Person) -> bool:
    pairs = [
        (_mailbox(known.login), _mailbox(person.login)),
        (plain_id(known.student_number), plain_id(person.student_number)),
        (plain_id(known.email), plain_id(_address(person))),
    ]
    # One site's username may be the other's student number.
    return any(ours and theirs and ours not in (theirs, *_ids(person)) for ours, theirs in pairs)


def _address(person: Person) -> str:
    return person.email or (person.login if "@" in person.login else "")


def _mailbox(address: str) -> str:
    return plain_id(address.partition("@")[0])
