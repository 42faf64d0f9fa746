"""The calls that must be typed before a failing one, so that it goes wrong in the same way."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from autograder.execution.host.active import active_code
from autograder.execution.host.calls import Call
from autograder.execution.host.proxies import Handle, Method, Operation
from autograder.source.bindings import names_used
from autograder.source.handed_out import Handout
from autograder.source.shared_state import changed_names
from autograder.source.tree_nodes import all_nodes

MOST_TOLD = 12
_CHANGING = {"next", "enter", "iadd", "isub", "imul"}


def objects_in(call: Call) -> list[Handle]:
    """The student's objects and returned functions that a call uses."""
    callee = call.callee._owner if isinstance(call.callee, Method) else call.callee
    values: list[Any] = [callee, *call.before, *(call.keywords or {}).values()]
    values += (item for each in values[:] if type(each) in (list, tuple) for item in each[:50])
    return [each for each in values if isinstance(each, Handle)]


def steps_to(call: Call, also: Sequence[Call] = ()) -> list[Call]:
    """`also`, and the calls that made or may have changed the objects in use, oldest first."""
    used = {id(each): each for one in (call, *also) for each in objects_in(one)}
    chosen, steps = set(map(id, also)), []
    for each in call.earlier() if used or also else ():
        is_maker = id(each.result) in used and each.result._maker is each
        if is_maker or id(each) in chosen or any(id(one) in used for one in _changed_by(each)):
            steps.append(each)
            used |= {id(one): one for one in objects_in(each)}
    return steps[::-1]


def _changed_by(call: Call) -> Iterator[object]:
    """What a right version of it may change. A replay shows if the student's changes more."""
    callee, changing = call.callee, _changing_in(active_code().program.handout)
    if call.error_name:
        return
    if isinstance(callee, Method):
        if call.result is None or changing is None or callee._name in changing:
            yield callee._owner
    elif isinstance(callee, Operation):
        yield from call.before[:1] if call.result is None or callee._name in _CHANGING else ()
    elif isinstance(callee, Handle):
        yield from [callee] if changing is None or "nonlocal" in changing else ()
    elif call.result is None:  # As `fill(box)`.
        yield from call.before


@lru_cache(maxsize=1)
def _changing_in(handout: Handout) -> set[str] | None:
    """The reference's methods that change their object, and "nonlocal" if a closure can change."""
    nodes = all_nodes(*handout.reference_statements)
    functions = [each for each in nodes if isinstance(each, ast.FunctionDef)]
    changing = {each.name for each in functions if "self" in changed_names(each)}
    for _ in range(3):  # One may call another.
        changing |= {each.name for each in functions if names_used(each) & changing}
    has_closure = any(isinstance(each, ast.Nonlocal) for each in nodes)
    return (changing | {"nonlocal"} if has_closure else changing) if nodes else None


def earlier_calls_text(call: Call) -> str:
    """Such as "After box = Box(), box.add(1): ". It also names the objects in `call.text`."""
    steps = steps_to(call) if call.steps is None else call.steps
    made = {id(each.result) for each in steps if _makes(each)}
    objects = [each for one in (*steps, call) for each in objects_in(one) if id(each) in made]
    objects *= 2 if call.steps else 1  # Unrelated calls matter, so each is made in its turn.
    uses, taken = Counter(map(id, objects)), Counter[str]()
    for each in {id(each): each for each in objects}.values():
        name = each._variable() if uses[id(each)] > 1 else ""
        taken[name] += 1
        vars(each)["_name_given"] = f"{name}{taken[name]}" if name and taken[name] > 1 else name
    # An object that is used once is written where it is used.
    lines = [
        f"{each.result._name_given} = {each.text}"
        if _makes(each) and uses[id(each.result)]
        else each.text
        for each in steps
        if not (_makes(each) and uses[id(each.result)] == 1)
    ]
    runs = [(text, len(list(repeats))) for text, repeats in groupby(lines)]
    told = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    if len(told) > MOST_TOLD:
        told = [*told[:3], f"{len(told) - 6} more steps", *told[-3:]]
    return f"After {', '.join(told)}: " if told else ""


def _makes(call: Call) -> bool:
    return isinstance(call.result, Handle) and call.result._maker is call
