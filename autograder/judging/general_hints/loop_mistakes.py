"""Loops that end too soon, start their result again, or change what they walk."""

import ast
from collections.abc import Iterator, Sequence

from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Loop, Step, Trace, holds, variable
from autograder.source.tree_nodes import all_nodes

_EMPTY = ("0", "[]", "{}", "''", "()", "set()", "list()")


def behind_answer(trace: Trace) -> Iterator[Hint]:
    for loop in trace.loops:
        yield from _ends_at_once(loop)
        name = walked(loop)
        size = loop.start.before[name].size if name else None
        # It ran out of items early: its last round is the loop's own line alone.
        if size and len(loop.rounds[-1]) == 1 and len(loop.rounds) <= size:
            for step in resizing(loop, name, shrinks=True)[:1]:
                yield hint("changed_while_walked", step.place, name)
        yield from _starts_again(loop)


def behind_error(failure: Failure, trace: Trace) -> Iterator[Hint]:
    if not trace.stack:
        return
    last = trace.stack[-1]
    for loop in (each for each in last.frame.loops if last in each.steps):
        name = walked(loop)
        if failure.error == "RuntimeError" and "during iteration" in failure.error_text and name:
            for step in resizing(loop, name, shrinks=True) + resizing(loop, name, shrinks=False):
                yield hint("changed_while_walked.size", step.place, name)
        if failure.error == "IndexError" and isinstance(loop.node, ast.For):
            indexed = {variable(getattr(each, "value", None)) for each in last.parts}
            for part in all_nodes(loop.node.iter):
                match part:
                    case ast.Call(func=ast.Name(id="len"), args=[sized]):
                        if (name := variable(sized)) and name in indexed:
                            for step in resizing(loop, name, shrinks=True):
                                yield hint("changed_while_walked.range", step.place, name)


def walked(loop: Loop) -> str:
    """The variable whose items a `for` goes through, unless the loop gives it another value."""
    match getattr(loop.node, "iter", None):
        case ast.Call(func=ast.Name(id="enumerate"), args=[source, *_]):
            name = variable(source)
        case ast.Call(func=ast.Attribute(value=source, attr="items" | "keys" | "values")):
            name = variable(source)
        case source:
            name = variable(source)
    targets = (each for step in loop.steps for each in getattr(step.node, "targets", ()))
    value = loop.start.before.get(name)
    is_mutable = value is not None and value.type in ("list", "dict", "set", "deque")
    return name if is_mutable and name not in map(variable, targets) else ""


def resizing(loop: Loop, name: str, *, shrinks: bool) -> list[Step]:
    def change(step: Step) -> int:
        old, new = step.before.get(name), step.changes.get(name)
        return (new.size or 0) - (old.size or 0) if old and new else 0

    return [step for step in loop.steps if change(step) and (change(step) < 0) == shrinks]


def _ends_at_once(loop: Loop) -> Iterator[Hint]:
    nodes = all_nodes(*_until_it_leaves(loop.node.body))
    exits = [node for node in nodes if isinstance(node, ast.Return | ast.Break | ast.Continue)]
    words = {type(node).__name__.lower() for node in exits}
    last = loop.rounds[0][-1]
    has_left = last.node in exits or (last is last.frame.returned_at and last.node is loop.node)
    sizes = (loop.start.value_of(part) for part in loop.start.parts)
    has_more = any(value and abs(value.size or 0) > 1 for value in sizes)
    if len(loop.rounds) == 1 and has_left and has_more and words in ({"return"}, {"break"}):
        final = last.place._replace(line=max(node.lineno for node in exits))
        yield hint("return_in_loop.break" if "break" in words else "return_in_loop", final)


def _until_it_leaves(block: Sequence[ast.stmt]) -> Sequence[ast.stmt]:
    """The statements that can be reached, or none if some way leads through to the end."""
    for count, each in enumerate(block, 1):
        if isinstance(each, ast.Return | ast.Break | ast.Raise) or (
            isinstance(each, ast.If)
            and _until_it_leaves(each.body)
            and _until_it_leaves(each.orelse)
        ):
            return block[:count]
    return ()


def _starts_again(loop: Loop) -> Iterator[Hint]:
    """An empty start in the loop's own body, for something that only the code after it uses."""
    steps = loop.start.frame.steps
    later = steps[steps.index(loop.steps[-1]) :]
    after = [step for step in later if not holds(loop.node, step.node.lineno)]
    if len(loop.rounds) < 3 or len(loop.rounds[-1]) > 1:
        return
    read = {variable(part) for step in after for part in step.parts}
    changed = {name for step in loop.steps if step.node is not loop.node for name in step.changes}
    for step in (each for each in loop.rounds[1] if each.node in loop.node.body):
        match step.node:
            case ast.Assign([ast.Name(name)], value) if ast.unparse(value) in _EMPTY:
                others = (each for each in loop.steps if each.node is not step.node)
                if name in read and changed == {name} and any(name in e.changes for e in others):
                    yield hint("reset_in_loop", step.place, name)
