"""Give a whole class its rows, so that no row goes to two submissions."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.base.records import Grade
from autograder.results.gradebooks.filled import Remarks
from autograder.results.gradebooks.roster import Match, Person, Roster

SHARED_ROW = "several submissions fit one row"


def match_all(site: str, people: Sequence[Person], grades: Sequence[Grade]) -> list[Match]:
    """One match for each grade; a group that must give up a member's row gets a second."""
    roster = Roster(site, people)
    matches = [roster.match(grade) for grade in grades]
    claims: dict[Person, list[Match]] = defaultdict(list)
    for match in matches:
        for person in () if match.problem else match.people:
            claims[person].append(match)

    def keeps(match: Match, person: Person) -> bool:
        rivals = [rival for rival in claims[person] if rival is not match]
        return all(match.by_id and not rival.by_id for rival in rivals)

    settled = []
    for match in matches:
        if match.problem:
            settled.append(match)
            continue
        kept = tuple(person for person in match.people if keeps(match, person))
        lost = tuple(person for person in match.people if person not in kept)
        if kept:
            settled.append(Match(match.grade, kept, "", match.by_id, match.is_group))
        if lost:
            settled.append(Match(match.grade, lost, SHARED_ROW))
    return settled


def to_enter(matches: Sequence[Match], people: Sequence[Person], remarks: Remarks) -> list[Match]:
    """The matches that have both rows and stars. Everyone else is remarked on."""
    ready = []
    for match in matches:
        rows = " or ".join(person.label for person in match.people)
        label = f"{match.label}, compare {rows}" if match.problem and rows else match.label
        if match.grade.needs_attention:
            remarks.add("Left as it was in the gradebook, as the submission needs attention", label)
        elif match.problem:
            remarks.not_entered(match.problem, label)
        else:
            ready.append(match)
    mentioned = {person for match in matches for person in match.people}
    for person in people:
        if person not in mentioned:
            remarks.add("On the roster without a submission", person.label)
    return ready
