"""Tell from a trace that a loop or a recursion cannot end, and why. Slow code gets no hint."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from autograder.judging.failure_record import Failure, Kind
from autograder.judging.general_hints import loop_mistakes
from autograder.judging.general_hints.crashes import integer_value
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Loop, Trace, Value, contains, name_of
from autograder.source.tree_nodes import all_nodes

FEWEST_ROUNDS = 6
FEWEST_LEVELS = 10
SMALL_INPUT = 100
HUGE = 1_000_000
_PURE = {"len", "abs", "min", "max", "sum", "int", "str", "sorted", "list", "set", "range", "print"}
_PURE |= {"enumerate", "isinstance", "tuple", "round", "float", "any", "all", "zip", "reversed"}
_CHOICES = ast.If, ast.IfExp, ast.BoolOp, ast.For, ast.While, ast.Try, ast.comprehension, ast.Match


def find(failure: Failure, trace: Trace) -> Iterator[Hint]:
    if failure.error == "RecursionError":
        yield from _recursion(trace, is_too_deep=True)
    if failure.kind is not Kind.STOPPED or trace.varies:
        return
    for step in trace.stack:
        for loop in step.frame.loops:
            if step in loop.steps and len(loop.rounds) >= FEWEST_ROUNDS:
                yield from _loop(loop)
    yield from _recursion(trace, is_too_deep=False)
    if getattr(failure.cause, "reason", "") == "memory":
        for step in trace.steps:
            for name, value in step.changes.items():
                if value.type != "int" and (value.size or 0) > HUGE:
                    yield hint("growing_memory", step.place, _safe_name(name, step.frame.file.text))


def _recursion(trace: Trace, *, is_too_deep: bool) -> Iterator[Hint]:
    for node, levels in Counter(step.frame.node for step in trace.stack).most_common(1):
        steps = [step for step in trace.stack if step.frame.node is node]
        if levels < FEWEST_LEVELS:
            return
        name, place = steps[0].frame.name, steps[-2].place
        starts = [step.frame.start for step in steps]
        is_direct = len({step.frame.node for step in trace.stack[-FEWEST_LEVELS:]}) == 1
        if is_direct and not contains(node, *_CHOICES):
            yield hint("endless_recursion.no_case", place, name)
        if starts[-1] in starts[:-1] and all(map(_is_fully_known, starts[-1].values())):
            yield hint("endless_recursion.same", place, name)
        # Correct code can hit the recursion limit too, but only on a large input.
        sizes = [each.size for each in steps[0].frame.arguments.values()]
        if is_too_deep and all(size is not None and abs(size) < SMALL_INPUT for size in sizes):
            yield hint("endless_recursion", place, name)


def _loop(loop: Loop) -> Iterator[Hint]:
    node, place = loop.node, loop.start.place
    late_rounds = Loop(node, loop.rounds[len(loop.rounds) // 2 : -1])
    starts = [each[0].before for each in late_rounds.rounds]
    growing = [name for name in starts[0] if _grows(name, starts)]
    if isinstance(node, ast.For):
        if (name := loop_mistakes.looped_over(loop)) in growing and _is_unconditional(loop, name):
            step = loop_mistakes.resizing_steps(late_rounds, name, shrinks=False)[0]
            yield hint("changed_while_walked.grows", step.place, name)
        return
    source = place.file.text
    more = f" `{_safe_name(growing[0], source)}` keeps growing." if growing else ""
    changing = _changing(late_rounds, starts)
    choices = [each for each in all_nodes(node) if isinstance(each, ast.If | ast.IfExp | ast.While)]
    has_exit = contains(node, ast.Break, ast.Return, ast.Raise)
    names = [name for name in _variables_read(node.test) if name in starts[0]]
    is_assigned = any(_variables_written(each, starts[0]) & set(names) for each in all_nodes(node))
    tests = [each.test for each in choices] if has_exit or is_assigned else [node.test]
    if not any(_may_change(test, changing, starts[0]) for test in tests):
        if isinstance(node.test, ast.Constant):
            yield hint("endless_loop.no_exit", place, more)
        elif names:
            verb = "stays" if len(names) == 1 else "stay"
            quoted = " and ".join(f"`{name}`" for name in names)
            yield hint("endless_loop", place, f"{quoted} {verb} the same", more)
    match node.test:
        case ast.Compare(left=left, comparators=[right]) if len(choices) == 1 and not has_exit:
            sides = [(integer_value(left, each), integer_value(right, each)) for each in starts]
            gaps = [abs(a - b) for a, b in sides if a is not None and b is not None]
            steps = {after - before for before, after in pairwise(gaps)}
            is_plain = not contains(node, ast.Mod, ast.FloorDiv)
            if len(gaps) == len(starts) and len(steps) == 1 and min(steps) >= 0 and is_plain:
                yield hint("endless_loop.apart", place, ast.unparse(left), ast.unparse(right), more)
    calls = [each for each in all_nodes(node) if isinstance(each, ast.Call)]
    is_seen = all(map(_is_fully_known, starts[0].values())) and not any(
        _may_change(each, set(), starts[0]) for each in calls
    )
    if is_seen and starts[0] in starts[1:]:
        yield hint("endless_loop.repeats", place)


def _changing(loop: Loop, starts: list[Mapping[str, Value]]) -> set[str]:
    """The variables that differ between rounds, or might, or are computed from one that does."""
    first = starts[0]
    changing = {name for each in starts for name in each if each[name] != first.get(name)}
    changing |= {name for name, value in first.items() if value.is_opaque and name != "self"}
    statements = [each for each in all_nodes(loop.node) if isinstance(each, ast.stmt)]
    written = {each: _variables_written(each, first) for each in statements}
    changing |= {name for names in written.values() for name in names if first[name].is_cut}
    for _ in statements:
        for statement, names in written.items():
            source = getattr(statement, "value", None) or getattr(statement, "iter", None)
            if names and source and _may_change(source, changing, first):
                changing |= names
    return changing


def _may_change(expression: ast.AST, changing: set[str], known: Mapping[str, Value]) -> bool:
    """Whether its value may differ between rounds. So may that of any unknown function."""
    for node in all_nodes(expression):
        match node:
            case ast.Call(func=ast.Name(id=name)) if name not in _PURE:
                return True
            case ast.Attribute(value=owner) if name_of(node) not in known:
                if isinstance(owner, ast.Name) and (owner.id == "self" or owner.id not in known):
                    return True
    return not changing.isdisjoint(_variables_read(expression))


def _variables_read(expression: ast.AST) -> list[str]:
    names = dict.fromkeys(map(name_of, all_nodes(expression)))
    return [name for name in names if name not in ("", "self")]


def _variables_written(statement: ast.AST, known: Mapping[str, Value]) -> set[str]:
    """The variables that it assigns, changes an item of, or calls a method on."""
    if not isinstance(statement, ast.stmt):
        return set()
    targets = [*getattr(statement, "targets", ()), getattr(statement, "target", None)]
    stored = all_nodes(*filter(None, targets))
    places = [node for node in stored if not isinstance(getattr(node, "ctx", None), ast.Load)]
    value = getattr(statement, "value", None)
    calls = [node.func for node in all_nodes(value or ast.Pass()) if isinstance(node, ast.Call)]
    names = set()
    for node in [*places, *(each for each in calls if isinstance(each, ast.Attribute))]:
        while not name_of(node) and hasattr(node, "value"):
            node = node.value
        names.add(name_of(node))
    return names & set(known)


def _grows(name: str, starts: list[Mapping[str, Value]]) -> bool:
    values = [each.get(name) for each in starts]
    sizes = [each.size for each in values if each and each.size is not None and each.type != "int"]
    return len(sizes) == len(values) > 1 and all(a < b for a, b in pairwise(sizes))


def _is_unconditional(loop: Loop, name: str) -> bool:
    """Whether every round adds an item. A search that adds only new finds does end."""
    steps = loop_mistakes.resizing_steps(loop, name, shrinks=False)
    has_exit = contains(loop.node, ast.Break, ast.Return)
    return not has_exit and any(step.node in loop.node.body for step in steps)


def _is_fully_known(value: Value) -> bool:
    return not value.is_cut and (not value.is_opaque or value.type == "function")


def _safe_name(name: str, source: str) -> str:
    """Quote a name only if it is in the student's source, so that a forged trace leaks nothing."""
    return name if name in source else "a value"
