"""Choose among one student's attempts."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.intake.handins import HandIn


def latest(attempts: Sequence[HandIn]) -> HandIn:
    """The latest attempt that has files. Attempts are never mixed."""
    if len(attempts) == 1:
        return attempts[0]
    if not all(attempt.origin.attempt for attempt in attempts):
        places = "; ".join(attempt.place for attempt in attempts)
        problem = f"The latest attempt cannot be told by its date; keep only one of: {places}."
        return replace(attempts[-1], problem=problem)
    in_order = sorted(attempts, key=lambda attempt: attempt.origin.attempt)
    chosen = next((attempt for attempt in reversed(in_order) if attempt.items), in_order[-1])
    when = chosen.origin.attempt.replace("T", " ")
    if chosen is in_order[-1]:
        note = f"Took the latest of {len(attempts)} attempts, handed in {when}."
    else:
        note = f"Took the attempt handed in {when}: no later attempt has any files."
    return replace(chosen, notes=(*chosen.notes, note))
