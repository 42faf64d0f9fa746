"""Send many calls of one function to the student's process in a single request."""

import marshal
from collections.abc import Iterator
from typing import Any

from autograder.execution.host import proxies
from autograder.execution.host.calls import Batch, CallTable
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.protocol.wire import Message

# Small batches first, so that a wrong answer is seen before a larger input can hang.
_ENDS = (16, 200)


def split(callee: proxies.Callable, first: tuple[Any, ...], table: CallTable) -> Iterator[Batch]:
    ends = [end for end in _ENDS if end < len(table.calls)] + [len(table.calls)]
    for start, end in zip([0, *ends], ends, strict=False):
        yield Batch(callee, first, table.calls[start:end], start)


def payload(batch: Batch, table: CallTable, session: ProcessSession) -> Message:
    """Encode the arguments. If they are all plain data, the result is kept for the next student."""
    if batch.start in table.payloads:
        return table.payloads[batch.start]
    sent_before = session.objects.references_sent
    encoded = [session.codec.encode(list(each)) for each in batch.arguments]
    calls = {
        "calls": marshal.dumps(encoded),
        "is_literal": _is_literal(encoded),
        "has_objects": session.objects.references_sent != sent_before,
    }
    if not calls["has_objects"]:
        table.payloads[batch.start] = calls
    return calls


def _is_literal(encoded: Any) -> bool:
    """Whether it holds only lists, numbers and text, which need no decoding."""
    return all(map(_is_literal, encoded)) if type(encoded) is list else type(encoded) is not dict


def _is_flat(items: list[Any]) -> bool:
    return {list, dict}.isdisjoint(map(type, items))


def fill_in(batch: Batch, reply: Message, session: ProcessSession) -> None:
    """Store the results. An error in the reply belongs to the first call that has no result."""
    results = batch.results = list(reply.get("results", []))
    missing = len(batch.arguments) - len(results)
    if missing < 0 or bool(missing) != ("raised" in reply):
        raise ValueError("the results do not match the calls")
    for index, result in enumerate(results):
        if type(result) is dict or (type(result) is list and not _is_flat(result)):
            session.objects.current_call = batch.call(index)
            results[index] = session.codec.decode(result)
    for index, output in reply.get("printed", {}).items():
        batch.call(int(index)).printed = str(output)
    for index, arguments in reply.get("changed", {}).items():
        batch.call(int(index)).changed = [*batch.first, *session.codec.decode(arguments)]
        batch.has_changes = True
