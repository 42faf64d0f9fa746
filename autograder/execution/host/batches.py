"""Many calls of one function in a single round trip."""

import copy
import marshal
from collections.abc import Iterator
from typing import Any

from autograder.execution.host import proxies
from autograder.execution.host.calls import Batch, Table
from autograder.execution.host.failures import Error
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.protocol.codec import MUTABLE
from autograder.execution.protocol.wire import Message

# Small batches first, so that a wrong answer is seen before a larger input can hang.
_ENDS = (16, 200)


def split(callee: proxies.Callable, first: tuple[Any, ...], table: Table) -> Iterator[Batch]:
    ends = [end for end in _ENDS if end < len(table.calls)] + [len(table.calls)]
    for start, end in zip([0, *ends], ends, strict=False):
        yield Batch(callee, first, table.calls[start:end], start)


def payload(batch: Batch, table: Table, session: ProcessSession) -> Message:
    calls = table.payloads.get(batch.start)
    if calls is None:
        references, arguments = session.references_sent, list(map(list, batch.arguments))
        encoded = [session.codec.encode(each) for each in arguments]
        has_references = session.references_sent != references
        is_literal = not has_references and encoded == arguments
        calls = {"calls": marshal.dumps(encoded), "is_literal": is_literal}
        if not has_references:
            table.payloads[batch.start] = calls
    return {**calls, "first": session.codec.encode(batch.first)}


def fill_in(batch: Batch, reply: Message, session: ProcessSession) -> Error | None:
    """Read the results. The error, if any, is that of the call after the last result."""
    results = batch.results = list(reply.get("results", []))
    error = session.error(reply["raised"]) if "raised" in reply else None
    if len(results) > len(batch.arguments) or (len(results) < len(batch.arguments)) != bool(error):
        raise ValueError("the results do not match the calls")
    for index, result in enumerate(results):
        if type(result) in (list, dict):
            session.making = batch.call(index)
            results[index] = session.codec.decode(result)
    for index, output in reply.get("printed", {}).items():
        batch.call(int(index)).printed = str(output)
    for index, changes in reply.get("changed", {}).items():
        own = [copy.copy(a) if type(a) in MUTABLE else a for a in batch.arguments[int(index)]]
        session.codec.apply(changes, own)
        batch.call(int(index)).changed = [*batch.first, *own]
        batch.has_changes = True
    if isinstance(batch.callee, proxies.Method):
        for call in batch.calls():
            proxies.note_in_history(call)
    return error
