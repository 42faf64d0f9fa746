"""Explain an exception from the values that its line had."""

import ast
import builtins
import operator
import re
from collections import deque
from collections.abc import Iterator, Mapping

from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.general_hints.typos import intended_name
from autograder.judging.tracing.call_trace import Trace, TraceStep, Value, name_of
from autograder.judging.tracing.marked_lines import definition_of
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes, is_assigned

_SEQUENCES = ("list", "tuple", "str", "deque")
_TYPES = {kind.__name__: kind for kind in (list, tuple, str, dict, set, deque)}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_RIGHT_METHOD = {
    "list": {"add": "append", "push": "append", "find": "index", "delete": "remove"},
    "set": {"append": "add"},
}
_USUAL_METHODS = ("append", "remove", "index", "count", "pop", "get")
_HAS_NO_ITEMS = re.compile(r"'(int|float)' (object is not subscriptable|is not)")
_CALLABLE = re.compile(r"'(builtin_function_or_method|function|type)'")
_FUNCTION_OR_METHOD = re.compile(r"'(builtin_function_or_method|method|function)'")


def in_stand_in(failure: Failure, trace: Trace | None, program: Program) -> Iterator[Hint]:
    lacking = re.match(r"'(\w+)' object has no attribute '(\w+)'", failure.error_text)
    if lacking and lacking[1] in failure.stand_ins and failure.place:
        own = program.found[lacking[1]].site.value if lacking[1] in program.found else None
        nodes = all_nodes(own or ast.Pass())
        if any(lacking[2] in (getattr(n, "attr", ""), getattr(n, "name", "")) for n in nodes):
            yield hint("stand_in.lacks", failure.place, program.spelling(lacking[1]), lacking[2])
    elif trace and trace.is_from_stand_in and failure.place:
        yield hint("stand_in", failure.place)


def wrong_parameters(failure: Failure, program: Program) -> Iterator[Hint]:
    """The call failed before any line of the function ran."""
    found = definition_of(failure.function, program)
    node = found and found[1]
    if found and isinstance(node, ast.FunctionDef) and failure.raised and not failure.raised.place:
        pattern = rf"\b{node.name}\(\) (takes|missing|got)"
        if failure.error == "TypeError" and re.search(pattern, failure.error_text):
            yield hint("wrong_parameters", found[0], node.name)


def find(failure: Failure, trace: Trace) -> Iterator[Hint]:
    if not trace.stack or trace.is_cut:
        return
    if explain := _BY_ERROR.get(failure.error):
        yield from explain(trace.stack[-1], failure.error_text)


def integer_value(expression: ast.AST, known: Mapping[str, Value]) -> int | None:
    match expression:
        case ast.Constant(value=int(number)):
            return number
        case ast.Call(func=ast.Name(id="len"), args=[sized]):
            value = known.get(name_of(sized))
            return value.size if value and value.type != "int" else None
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return integer_value(ast.BinOp(ast.Constant(0), ast.Sub(), operand), known)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _ARITHMETIC:
            a, b = integer_value(left, known), integer_value(right, known)
            return None if a is None or b is None else int(_ARITHMETIC[type(sign)](a, b))
    value = known.get(name_of(expression))
    return value.size if value and value.type == "int" else None


def _index_error(step: TraceStep, text: str) -> Iterator[Hint]:
    known = step.known
    for part in step.parts:
        match part:
            case (
                ast.Subscript(value=owner, slice=position)
                | ast.Call(func=ast.Attribute(value=owner, attr="pop"), args=[position])
            ):
                name, index = name_of(owner), integer_value(position, known)
            case _:
                continue
        value = known.get(name)
        if not value or value.type not in _SEQUENCES or value.size is None or index is None:
            continue
        if -value.size <= index < value.size:
            continue
        for loop in step.frame.loops:
            head = [name_of(getattr(loop.node, each, None)) for each in ("target", "iter")]
            if step in loop.steps and name_of(position) and head == [name_of(position), name]:
                yield hint("item_as_index", step.place, *head)
        if value.size == 0:
            advice = " Check for the empty case first." * (step.frame.arguments.get(name) == value)
            if is_assigned(part):
                advice = " `=` can only replace an existing item. Use `append` to add one."
            yield hint("empty_sequence", step.place, name, ast.unparse(part), advice)
        elif 0 < index < 10**6:
            items = f"{value.size} item{'s' * (value.size > 1)}"
            key = "index_past_end.pop" if isinstance(part, ast.Call) else "index_past_end"
            yield hint(key, step.place, ast.unparse(part), index, name, items, value.size - 1)
        return


def _value_error(step: TraceStep, text: str) -> Iterator[Hint]:
    for part in step.parts:
        match part:
            case ast.Call(ast.Name("max" | "min"), [items]) if "empty" in text:
                if (value := step.known.get(name_of(items))) and value.size == 0:
                    yield hint("empty_sequence", step.place, name_of(items), ast.unparse(part), "")
            case ast.Call(ast.Attribute(items, "remove"), [item]) if "list.remove" in text:
                if sum(getattr(each, "attr", "") == "remove" for each in step.parts) == 1:
                    yield hint("not_an_item", step.place, ast.unparse(item), ast.unparse(items))


def _key_error(step: TraceStep, text: str) -> Iterator[Hint]:
    """Only for a line that updates the key's old value, such as `counts[word] += 1`."""
    node = step.node
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    lookups = {ast.unparse(part) for part in step.parts if isinstance(part, ast.Subscript)}
    if isinstance(target, ast.Subscript) and len(lookups) == 1:
        reads = sum(isinstance(part, ast.Subscript) for part in step.parts) > 1
        value = step.value_of(target.value)
        if value and value.type == "dict" and (reads or isinstance(node, ast.AugAssign)):
            yield hint("missing_key", step.place, name_of(target.value), ast.unparse(target.slice))


def _type_error(step: TraceStep, text: str) -> Iterator[Hint]:
    known = step.known

    def kind(node: ast.AST) -> str:
        return known[name_of(node)].type if name_of(node) in known else ""

    is_not_iterable = text.endswith("object is not iterable")
    for part in step.parts:
        match part:
            case ast.For(iter=source) | ast.comprehension(iter=source) if is_not_iterable:
                # If it is a plain variable, the mistake may be where that got its value.
                is_number = not name_of(source) and integer_value(source, known) is not None
                if is_number or name_of(getattr(source, "func", None)) == "len":
                    yield hint("loop_over_number", step.place, ast.unparse(source))
                elif isinstance(source, ast.Name) and not kind(source) and _CALLABLE.match(text):
                    yield hint("not_a_collection.function", step.place, source.id)
            case ast.Subscript(whole) | ast.Compare(_, [ast.In() | ast.NotIn()], [whole]) if (
                refused := _HAS_NO_ITEMS.search(text)
            ) and refused[1] == kind(whole):
                yield hint("not_a_collection", step.place, name_of(whole))
            case (
                ast.AugAssign(target=whole, op=ast.Add(), value=item)
                | ast.BinOp(left=whole, op=ast.Add(), right=item)
            ) if kind(whole) == "list" and kind(item) not in ("list", "tuple"):
                is_indexed = isinstance(item, ast.Subscript) and type(item.slice) is not ast.Slice
                is_refused = "concatenate list" in text or (is_not_iterable and part is step.node)
                if (name_of(item) or is_indexed) and is_refused and "NoneType" not in text:
                    yield hint("item_added_to_list", step.place, ast.unparse(item))
            case ast.Call(called, [given]) if text == f"'{kind(called)}' object is not callable":
                is_swapped = not kind(given) and hasattr(builtins, name_of(given))  # `items(max)`
                if kind(called) in (*_SEQUENCES, "dict") and not is_swapped:
                    yield hint("wrong_brackets", step.place, name_of(called), kind(called))
            case ast.Subscript(value=ast.Attribute() as method) if _is_method(method, known):
                if _FUNCTION_OR_METHOD.match(text) and method.attr in _USUAL_METHODS:
                    yield hint("wrong_brackets.method", step.place, ast.unparse(method))
    if _FUNCTION_OR_METHOD.search(text):
        used = [part.func for part in step.parts if isinstance(part, ast.Call)]
        used += [part.value for part in step.parts if isinstance(part, ast.keyword)]
        for part in step.parts:
            if isinstance(part, ast.Attribute) and part not in used and _is_method(part, known):
                yield hint("not_called.here", step.place, ast.unparse(part))
    if re.search(r"indices must be .* not float|^slice indices|'float' .* as an integer", text):
        floats = {name_of(part) for part in step.parts if kind(part) == "float"}
        makers = [each for each in step.frame.steps if not floats.isdisjoint(each.changes)]
        if any(isinstance(part, ast.Div) for each in (step, *makers) for part in each.parts):
            yield hint("float_index", step.place)


def _is_method(node: ast.Attribute, known: Mapping[str, Value]) -> bool:
    owner = known.get(name_of(node.value))
    kinds = [_TYPES.get(owner.type)] if owner else list(_TYPES.values())
    return any(kind and callable(getattr(kind, node.attr, None)) for kind in kinds)


def _attribute_error(step: TraceStep, text: str) -> Iterator[Hint]:
    for part in (each for each in step.parts if isinstance(each, ast.Attribute)):
        value = step.known.get(name_of(part.value))
        name, kind = part.attr, value.type if value else ""
        if kind not in _TYPES or not text.endswith(f"{kind}' object has no attribute '{name}'"):
            continue
        if near := intended_name(name, (each for each in dir(_TYPES[kind]) if each[0] != "_")):
            yield hint("misspelt_name", step.place, name, near)
        owner, advice = name_of(part.value), ""
        if name in _RIGHT_METHOD.get(kind, ()):
            advice = f"Use `{_RIGHT_METHOD[kind][name]}`."
        elif name in ("length", "size", "len"):
            advice = f"Write `len({owner})`."
        elif kind in ("tuple", "str") and hasattr(list, name):
            advice = f"Lists have it: `list({owner})` makes a list of the same items."
        if advice:
            yield hint("no_such_method", step.place, owner, kind, name, advice)


def _unbound_local_error(step: TraceStep, text: str) -> Iterator[Hint]:
    for name in (each for each in map(name_of, step.parts) if each and f"'{each}'" in text):
        is_global = step.frame.has_global(name)
        yield hint("unset_variable.global" if is_global else "unset_variable", step.place, name)


_BY_ERROR = {
    "IndexError": _index_error,
    "KeyError": _key_error,
    "TypeError": _type_error,
    "ValueError": _value_error,
    "AttributeError": _attribute_error,
    "UnboundLocalError": _unbound_local_error,
}
