"""What one step of an audit found."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class AuditResult:
    """`claim` is true unless there are `problems`. `remarks` are only for information."""

    claim: str
    problems: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    blocks_use: bool = True  # If False, the exercise can be used in spite of the problems.
    advice: str = ""  # What `grade new` says above the problems.
    false_examples: tuple[str, ...] = ()  # Criteria whose examples `grade new` should drop.
