"""Statements that ran on the failing call, and cannot do what they seem to."""

import ast
import re
from collections.abc import Iterator

from autograder.base.phrases import cut_short
from autograder.execution.runner import show
from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Trace, TraceStep, contains, name_of
from autograder.source.scopes import parameters

_GIVE_NEW_VALUES = {"sorted", "reversed", "list", "tuple", "set", "str", "int", "abs", "round"}
_MAKES_AN_OBJECT = ast.List, ast.Dict, ast.Set, ast.Call
_METHODS = {"list": list, "dict": dict, "set": set, "str": str}


def for_wrong_answer(trace: Trace) -> Iterator[Hint]:
    for step in {step.node: step for step in trace.steps}.values():
        yield from _does_nothing(step)
        yield from _reversed_operator(step)
        yield from _always_true(step)


def forgotten_f(trace: Trace, failure: Failure) -> Iterator[Hint]:
    """The output has a literal `{name}`, which comes from a string without an `f`."""
    for field in re.findall(r"\{[A-Za-z_][\w.()]*\}", f"{show(failure.actual)} {failure.printed}"):
        for step in trace.steps if field not in str(failure.expected) else ():
            if any(isinstance(e, ast.Constant) and field in str(e.value) for e in step.parts):
                yield hint("forgotten_f", step.place, field)


def returned_error(trace: Trace, failure: Failure) -> Iterator[Hint]:
    kind = failure.expected if isinstance(failure.expected, type) else type(failure.expected)
    is_wanted = issubclass(kind, BaseException)
    for frame in [trace.root, *(call for call in trace.frames if call.name == "__init__")]:
        step = frame.returned_at if frame.steps else None
        if step and frame.result and frame.result.type == "exception" and not is_wanted:
            yield hint("returns_error", step.place)


def list_versus_tuple(trace: Trace) -> Iterator[Hint]:
    """An `if` that should catch the empty argument lets it pass, as `[] == ()` is false."""
    root = trace.root
    for step in root.steps:
        test = getattr(step.node, "test", None)
        match test:  # In `seq == () or []`, the second part is always false.
            case ast.BoolOp(ast.Or(), [first, ast.List([]) | ast.Tuple([])]):
                test = first
        match test:
            case ast.Compare(ast.Name(name), [ast.Eq()], [ast.List([]) | ast.Tuple([]) as empty]):
                value, kind = step.before.get(name), type(empty).__name__.lower()
                is_empty = value == root.arguments.get(name) and value and value.size == 0
                source = ast.unparse(root.node)
                is_only_test = source.count(f"{name} == ()") + source.count(f"{name} == []") == 1
                if value and is_empty and is_only_test and {value.type, kind} == {"list", "tuple"}:
                    yield hint("other_empty", step.place, name, value.type, ast.unparse(empty))


def remembered(trace: Trace) -> Iterator[Hint]:
    """For a call that fails only after earlier calls: find the variable that they changed."""
    for frame in trace.frames:
        defaults = parameters(frame.node).items()
        mutable = {each.arg for each, value in defaults if isinstance(value, _MAKES_AN_OBJECT)}
        for step in frame.steps:
            for name in filter(None, map(name_of, step.parts)):
                if name not in step.changes or name not in frame.start:
                    continue
                if name in mutable and frame is trace.root:
                    yield hint("remembers_between_calls.default", step.place, name)
                elif name not in frame.arguments and frame.has_global(name):
                    yield hint("remembers_between_calls", step.place, name)


def _does_nothing(step: TraceStep) -> Iterator[Hint]:
    # In a `try`, an expression may be there to see whether it raises.
    if not isinstance(step.node, ast.Expr) or step.changes or contains(step.frame.node, ast.Try):
        return
    value = step.node.value
    shown = cut_short(ast.unparse(value), 60)
    match value:
        case ast.Compare(ast.Name() | ast.Subscript() | ast.Attribute() as left, [ast.Eq()]):
            yield hint("dropped_result.comparison", step.place, ast.unparse(left))
        case ast.BinOp() | ast.Subscript() if not contains(value, ast.Call):
            yield hint("dropped_result", step.place, shown)
        case ast.Call(func=ast.Name(id=name)) if name in _GIVE_NEW_VALUES:
            has_effect = any(name_of(part) == "print" for part in step.parts)
            if name == "sorted" or not (has_effect or step.calls):
                yield hint("dropped_result", step.place, shown)
        case ast.Call(func=ast.Attribute(value=owner)):
            if (known := step.value_of(owner)) and known.type == "str":
                yield hint("dropped_result", step.place, shown)
        case ast.Attribute(value=owner, attr=name):
            known = step.value_of(owner)
            if known and hasattr(_METHODS.get(known.type), name):
                yield hint("not_called.here", step.place, shown)


def _reversed_operator(step: TraceStep) -> Iterator[Hint]:
    # `x =- 1` is how some write minus one, but nobody means `x = +1` by `x =+ 1`.
    if isinstance(step.node, ast.Assign) and any(isinstance(part, ast.UAdd) for part in step.parts):
        line = step.frame.file.text.split("\n")[step.node.lineno - 1]
        if re.match(r"[^=#]*=\+", line):
            yield hint("reversed_operator", step.place, "+")


def _always_true(step: TraceStep) -> Iterator[Hint]:
    match getattr(step.node, "test", None):
        case ast.BoolOp(op=ast.Or(), values=[ast.Compare(left=left, ops=[ast.Eq()]), *others]):
            for other in others:
                if isinstance(other, ast.Constant) and other.value:
                    yield hint("always_true", step.place, ast.unparse(left), ast.unparse(other))
