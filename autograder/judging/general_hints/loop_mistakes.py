"""Loops that end too soon, reset their result, or change the collection that they loop over."""

import ast
from collections.abc import Iterator, Sequence

from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Loop, Trace, TraceStep, name_of, spans
from autograder.source.tree_nodes import all_nodes

_EMPTY = ("0", "[]", "{}", "''", "()", "set()", "list()")


def for_wrong_answer(trace: Trace) -> Iterator[Hint]:
    for loop in trace.loops:
        yield from _ends_in_first_round(loop)
        name = looped_over(loop)
        size = loop.start.before[name].size if name else None
        # It ran out of items early: its last round is only the `for` line.
        if size and len(loop.rounds[-1]) == 1 and len(loop.rounds) <= size:
            for step in resizing_steps(loop, name, shrinks=True)[:1]:
                yield hint("changed_while_walked", step.place, name)
        yield from _resets_result(loop)


def for_error(failure: Failure, trace: Trace) -> Iterator[Hint]:
    if not trace.stack:
        return
    last = trace.stack[-1]
    for loop in (each for each in last.frame.loops if last in each.steps):
        name = looped_over(loop)
        if failure.error == "RuntimeError" and "during iteration" in failure.error_text and name:
            shrinking = resizing_steps(loop, name, shrinks=True)
            for step in shrinking or resizing_steps(loop, name, shrinks=False):
                yield hint("changed_while_walked.size", step.place, name)
        if failure.error == "IndexError" and isinstance(loop.node, ast.For):
            indexed = {name_of(getattr(each, "value", None)) for each in last.parts}
            for part in all_nodes(loop.node.iter):
                match part:
                    case ast.Call(func=ast.Name(id="len"), args=[sized]):
                        if (name := name_of(sized)) and name in indexed:
                            for step in resizing_steps(loop, name, shrinks=True):
                                yield hint("changed_while_walked.range", step.place, name)


def looped_over(loop: Loop) -> str:
    """The variable whose items a `for` goes through, unless the loop gives it another value."""
    match getattr(loop.node, "iter", None):
        case ast.Call(func=ast.Name(id="enumerate"), args=[source, *_]):
            name = name_of(source)
        case ast.Call(func=ast.Attribute(value=source, attr="items" | "keys" | "values")):
            name = name_of(source)
        case source:
            name = name_of(source)
    targets = (each for step in loop.steps for each in getattr(step.node, "targets", ()))
    value = loop.start.before.get(name)
    is_mutable = value is not None and value.type in ("list", "dict", "set", "deque")
    return name if is_mutable and name not in map(name_of, targets) else ""


def resizing_steps(loop: Loop, name: str, *, shrinks: bool) -> list[TraceStep]:
    def change(step: TraceStep) -> int:
        old, new = step.before.get(name), step.changes.get(name)
        return (new.size or 0) - (old.size or 0) if old and new else 0

    return [step for step in loop.steps if change(step) and (change(step) < 0) == shrinks]


def _ends_in_first_round(loop: Loop) -> Iterator[Hint]:
    nodes = all_nodes(*_up_to_exit(loop.node.body))
    exits = [node for node in nodes if isinstance(node, ast.Return | ast.Break | ast.Continue)]
    words = {type(node).__name__.lower() for node in exits}
    last = loop.rounds[0][-1]
    has_left = last.node in exits or (last is last.frame.returned_at and last.node is loop.node)
    sizes = (loop.start.value_of(part) for part in loop.start.parts)
    has_more = any(value and abs(value.size or 0) > 1 for value in sizes)
    if len(loop.rounds) == 1 and has_left and has_more and words in ({"return"}, {"break"}):
        final = last.place._replace(line=max(node.lineno for node in exits))
        yield hint("return_in_loop.break" if "break" in words else "return_in_loop", final)


def _up_to_exit(block: Sequence[ast.stmt]) -> Sequence[ast.stmt]:
    """The reachable statements of a block that always exits early. Empty for any other block."""
    for count, each in enumerate(block, 1):
        if isinstance(each, ast.Return | ast.Break | ast.Raise) or (
            isinstance(each, ast.If) and _up_to_exit(each.body) and _up_to_exit(each.orelse)
        ):
            return block[:count]
    return ()


def _resets_result(loop: Loop) -> Iterator[Hint]:
    """A line like `total = 0` inside the loop, though `total` is used after the loop."""
    steps = loop.start.frame.steps
    later = steps[steps.index(loop.steps[-1]) :]
    after = [step for step in later if not spans(loop.node, step.node.lineno)]
    if len(loop.rounds) < 3 or len(loop.rounds[-1]) > 1:
        return
    read = {name_of(part) for step in after for part in step.parts}
    changed = {name for step in loop.steps if step.node is not loop.node for name in step.changes}
    for step in (each for each in loop.rounds[1] if each.node in loop.node.body):
        match step.node:
            case ast.Assign([ast.Name(name)], value) if ast.unparse(value) in _EMPTY:
                others = (each for each in loop.steps if each.node is not step.node)
                if name in read and changed == {name} and any(name in e.changes for e in others):
                    yield hint("reset_in_loop", step.place, name)
