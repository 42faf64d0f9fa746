"""A digest that is the same for two submissions that fail in the same way."""

from autograder.base.ledger import digest_of_facts
from autograder.base.private_details import without_private_details
from autograder.execution.runner import shorten
from autograder.judging.failure_record import Failure
from autograder.judging.tracing.replay import Replay


def failure_key(failure: Failure, replay: Replay | None) -> str:
    """It leaves out line numbers and the student's own names, which a message may hold."""
    facts = [failure.kind.value, failure.test, failure.function, failure.error, failure.rule]
    if replay and (replay.trace.varies or not replay.fails_alike):
        pass  # Its values, such as a shuffled deck, differ from run to run.
    elif failure.call:
        values = (shorten(each) for each in (failure.arguments, failure.actual))
        facts += map(without_private_details, (*values, failure.printed))
    elif not (failure.error or failure.rule or failure.place):
        facts.append(failure.message)
    return digest_of_facts(facts)[:16]
