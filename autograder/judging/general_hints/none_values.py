"""Follow a `None` back to where it came from."""

import ast
import re
from collections.abc import Iterator

from autograder.execution.runner import Place, shorten
from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Frame, Trace, TraceStep, name_of
from autograder.judging.tracing.marked_lines import definition_of
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes, last_name

_IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "clear", "shuffle"}
_IN_PLACE |= {"add", "update", "discard", "appendleft", "rotate"}
_INSTEAD = {
    "sort": " Or use `sorted(...)`, which gives a new list.",
    "reverse": " Or use `[::-1]`, which gives a new list.",
}
_TAKE_NONE = ast.Is, ast.IsNot, ast.Eq, ast.NotEq
MOST_STEPS_BACK = 50


def for_wrong_answer(failure: Failure, trace: Trace | None, program: Program) -> Iterator[Hint]:
    if trace and trace.root.result:
        yield from _NoneSearch(failure, program).in_result(trace.root)
    elif (found := definition_of(failure.function, program)) and "(" not in failure.function:
        node = found[1]
        if isinstance(node, ast.FunctionDef) and not node.decorator_list and not gives_value(node):
            key = "prints_instead_of_returning" if _prints_answer(failure) else "forgotten_return"
            yield hint(key, None, node.name)


def for_none_in_collection(failure: Failure, trace: Trace, program: Program) -> Iterator[Hint]:
    """For a result that is a collection with an unexpected `None` in it."""
    result = trace.root.result
    if result and result.size and "None" in result.text and "None" not in repr(failure.expected):
        search = _NoneSearch(failure, program)
        for step in trace.steps:
            for call in _used_calls(step):
                yield from search.in_expression(call, step, is_none=False)


def for_error(failure: Failure, trace: Trace, program: Program) -> Iterator[Hint]:
    if "NoneType" not in failure.error_text or not trace.stack or trace.is_cut:
        return
    search = _NoneSearch(failure, program)
    # A `None` in a parameter came from the caller's line.
    for step in reversed(trace.stack):
        tests = [each for each in step.parts if isinstance(each, ast.Compare)]
        harmless = [each.left for each in tests if isinstance(each.ops[0], _TAKE_NONE)]
        written = getattr(step.node, "targets", ())
        for part in step.parts:
            if name_of(part) and part not in harmless and part not in written:
                yield from search.in_expression(part, step, is_none=False)
        for call in _used_calls(step):
            if isinstance(step.node, ast.AugAssign) or call is not getattr(step.node, "value", 0):
                yield from search.in_expression(call, step, is_none=False)
                yield from _missing_key(call, step)
        for frame in step.calls:  # A function that is called indirectly, as a `key` is.
            if _returned_none(frame) and frame.name not in map(_called_name, step.parts):
                yield from search.in_result(frame)
        if not any(each.type == "NoneType" for each in step.frame.arguments.values()):
            return


def gives_value(function: ast.AST) -> bool:
    """Whether it has a `return` with a value, or a `yield`."""
    return any(
        isinstance(node, ast.Yield | ast.YieldFrom)
        or (isinstance(node, ast.Return) and node.value is not None)
        or (not isinstance(node, ast.FunctionDef | ast.Lambda) and gives_value(node))
        for node in ast.iter_child_nodes(function)
    )


class _NoneSearch:
    def __init__(self, failure: Failure, program: Program) -> None:
        self._failure, self._program, self._steps_back = failure, program, 0

    def in_result(self, frame: Frame) -> Iterator[Hint]:
        if not frame.steps:
            return
        if step := frame.returned_at:
            node = step.node
            value = node.body if isinstance(node, ast.Lambda) else getattr(node, "value", node)
            if value is None:
                yield hint("forgotten_return.bare", step.place)
            else:
                yield from self.in_expression(value, step, is_none=True)
            return
        last = frame.steps[-1]
        for each in all_nodes(last.node) if isinstance(last.node, ast.If) else ():
            is_beside = isinstance(each, ast.Return) and each.lineno == last.node.lineno
            if is_beside and not isinstance(vars(each)["value"], ast.Constant):
                return  # With `if` and `return` on one line, the trace does not say if it ran.
        called = _called_name(last.node.value) if isinstance(last.node, ast.Expr) else ""
        if any(each.name == called and gives_value(each.node) for each in last.calls):
            yield hint("dropped_result.call", last.place, called)
        prints = any(_called_name(part) == "print" for step in frame.steps for part in step.parts)
        is_meant = called == "print" or not gives_value(frame.node)
        if prints and is_meant and _prints_answer(self._failure):
            yield hint("prints_instead_of_returning", None)
        yield hint("forgotten_return", last.place, frame.name)

    def in_expression(self, node: ast.AST, step: TraceStep, *, is_none: bool) -> Iterator[Hint]:
        """`is_none` says that the node was `None`. Otherwise the trace has to show that it was."""
        self._steps_back += 1
        value = step.value_of(node)
        if self._steps_back > MOST_STEPS_BACK and is_none:
            return
        if isinstance(node, ast.Call):
            owner = step.value_of(node.func.value) if isinstance(node.func, ast.Attribute) else None
            own = [each for each in step.calls if each.name == _called_name(node)]
            if _called_name(node) == "reduce":  # It returns the last result of its function.
                own = step.calls[-1:]
            if returned_none := [each for each in own if _returned_none(each)]:
                yield from self.in_result(returned_none[-1])
            elif not own and (owner is None or owner.type in ("list", "dict", "set", "deque")):
                yield from self._in_library_call(node, step.place, is_local=owner is not None)
                if is_none:
                    yield from _missing_key(node, step)
        elif isinstance(node, ast.IfExp) and isinstance(node.orelse, ast.List | ast.Tuple):
            yield from self.in_expression(node.body, step, is_none=is_none)
        elif value and value.type == "NoneType":
            yield from self._in_variable(name_of(node), step)

    def _in_variable(self, name: str, step: TraceStep) -> Iterator[Hint]:
        steps = step.frame.steps
        for earlier in reversed(steps[: steps.index(step)]):
            if value := _assigned(earlier.node).get(name):
                if isinstance(value, ast.Constant):
                    yield hint("none_never_replaced", earlier.place, name)
                yield from self.in_expression(value, earlier, is_none=True)
                return
            if name in earlier.changes:
                break
        # An attribute may have been set to `None` in an earlier call.
        file = step.frame.file
        for top in self._program.statements_of(file) if name.startswith("self.") else ():
            for node in all_nodes(top):
                match node:
                    case ast.Assign([target], ast.Call() as call) if name_of(target) == name:
                        place = Place(file, node.lineno)
                        yield from self._in_library_call(call, place, is_local=False)

    def _in_library_call(self, call: ast.Call, place: Place, *, is_local: bool) -> Iterator[Hint]:
        name, owner = _called_name(call), getattr(call.func, "value", None)
        if name == "print":
            yield hint("none_from_call.print", place)
        # A name that is not a variable is a module, and `numpy.sort` does return a value.
        is_method = owner is not None and (is_local or getattr(owner, "id", "list") == "list")
        is_own = not is_local and f"def {name}(" in place.file.text
        is_shuffle = name == "shuffle" and (name_of(owner) == "random" or not is_own)
        if is_shuffle or (name in _IN_PLACE and is_method and not is_own):
            shown = f"{ast.unparse(call.func)[:80]}({'...' * bool(call.args or call.keywords)})"
            yield hint("none_from_call", place, shown, name, _INSTEAD.get(name, ""))


def _assigned(statement: ast.AST) -> dict[str, ast.expr | None]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return dict(zip(map(name_of, targets), values, strict=False))
        case ast.Assign([target], value) | ast.AnnAssign(target, _, value):
            return {name_of(target): value}
    return {}


def _missing_key(call: ast.Call, step: TraceStep) -> Iterator[Hint]:
    match call:
        case ast.Call(func=ast.Attribute(value=owner, attr="get"), args=[_], keywords=[]):
            value = step.value_of(owner)
            if value and value.type == "dict" and "None" not in value.text:
                yield hint("none_from_call.get", step.place, ast.unparse(call)[:80])


def _used_calls(step: TraceStep) -> list[ast.Call]:
    """Inner calls come first, as they run: in `a.sort().pop()`, the `None` is that of `sort`."""
    ignored = step.node.value if isinstance(step.node, ast.Expr) else None
    return [part for part in step.parts[::-1] if isinstance(part, ast.Call) and part is not ignored]


def _returned_none(frame: Frame) -> bool:
    return bool(frame.result and frame.result.type == "NoneType" and frame.name != "__init__")


def _called_name(call: ast.AST) -> str:
    return last_name(call.func) if isinstance(call, ast.Call) else ""


def _prints_answer(failure: Failure) -> bool:
    printed = failure.printed.strip()
    if failure.expected is None or not printed:
        return bool(printed)
    if type(failure.expected).__module__ == "builtins":
        return printed.endswith(str(failure.expected).strip())
    # Such as `approx` or `one_of`.
    last_word = re.findall(r"[\w.-]+", printed)[-1:]
    return set(last_word) <= set(re.findall(r"[\w.-]+", shorten(failure.expected)))
