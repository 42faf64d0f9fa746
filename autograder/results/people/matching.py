"""Match every submission to its gradebook rows, so that no row goes to two submissions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.base.records import Person
from autograder.results.people.directory import People
from autograder.results.people.roster import Roster
from autograder.results.people.students import Work

SHARED_ROW = "several submissions fit one row"
Named = Mapping[str, Sequence[Person]]  # By submission id, the people listed in the people file.


@dataclass(frozen=True, slots=True)
class RowMatch:
    """A submission's gradebook rows. If there is a `problem`, they are only candidates."""

    id: str
    label: str
    people: People = ()
    problem: str = ""
    by_id: bool = False
    is_named: bool = False  # The people file names somebody whose row is not certain.


def match_all(
    site: str,
    people: Sequence[Person],
    work: Sequence[Work],
    exercise: str = "",
    named: Named | None = None,
) -> list[RowMatch]:
    """A match for each submission, and one more for each of its rows that is not certain."""
    roster = Roster(site, people, work, exercise)
    matches = [m for each in work for m in _matches(roster, each, (named or {}).get(each.id, ()))]
    claims: dict[Person, list[RowMatch]] = defaultdict(list)
    for match in matches:
        for person in () if match.problem else match.people:
            claims[person].append(match)

    def keeps(match: RowMatch, person: Person) -> bool:
        rivals = (rival for rival in claims[person] if rival is not match)
        return all(match.by_id and not rival.by_id for rival in rivals)

    settled = []
    for match in matches:
        if match.problem:
            settled.append(match)
            continue
        if kept := tuple(person for person in match.people if keeps(match, person)):
            label = kept[0].label if len(match.people) == 1 and kept[0].name else match.label
            settled.append(replace(match, people=kept, label=label))
        if lost := tuple(person for person in match.people if person not in kept):
            settled.append(RowMatch(match.id, match.label, lost, SHARED_ROW))
    return settled


def certain_people(matches: Sequence[RowMatch], named: Named) -> dict[str, Sequence[Person]]:
    """By submission id, its rows. The people file adds what the gradebook does not say."""
    people = dict(named)
    for match in matches:
        if not match.problem:
            sections = {person.section for person in named.get(match.id, ())} - {""}
            section = "; ".join(sorted(sections))
            people[match.id] = [replace(p, section=p.section or section) for p in match.people]
    return people


def _matches(roster: Roster, work: Work, named: Sequence[Person]) -> Iterator[RowMatch]:
    known_as = work.origin.site_id or work.id
    label = work.student if known_as == work.student else f"{work.student} ({known_as})"
    own = roster.find(work)
    if not named:
        yield RowMatch(work.id, label, own.people, own.problem, own.by_id)
        return
    # The people file replaces a match by name. A student matched by the site's id is kept.
    members = dict.fromkeys(own.people if own.by_id and not own.problem else ())
    for person in named:
        found = roster.find_typed(person.name)
        if found.problem:
            member = f"{person.name}, of {label}"
            yield RowMatch(work.id, member, found.people, found.problem, is_named=True)
        else:
            members[found.people[0]] = None
    if members:
        yield RowMatch(work.id, label, tuple(members), by_id=True)
