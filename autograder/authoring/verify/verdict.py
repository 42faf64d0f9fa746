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
    false_examples: tuple[str, ...] = ()  # Their criteria's ids, for `grade new` to drop them.
