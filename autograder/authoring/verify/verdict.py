"""What one step of an audit found."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Verdict:
    """`claim` holds unless there are `problems`. `remarks` are worth seeing, but do no harm."""

    claim: str
    problems: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    is_vital: bool = True  # Else the exercise can be used in spite of the problems.
    advice: str = ""  # What `grade new` says above the problems.
    # What `grade new` can mend in a draft by itself:
    is_for_lack_of_time: bool = False
    false_examples: tuple[str, ...] = ()  # The ids of their criteria.
