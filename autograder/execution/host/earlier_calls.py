"""Find the earlier calls that a student must type to see a failing call go wrong again."""

import ast
from collections import Counter
from collections.abc import Sequence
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

MOST_LISTED = 12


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


def _changed_by(call: Call) -> Sequence[object]:
    """The objects that this call may change in right code. A replay finds any others."""
    callee, changing = call.callee, _changing_methods(active_code().program.handout)
    if call.error_name:
        return []
    if isinstance(callee, Method):
        may_change = call.result is None or changing is None or callee._name in changing
        return [callee._owner, *call.before] if may_change else []
    if isinstance(callee, Operation):
        return call.before[:1] if call.result is None or callee._name == "next" else []
    if isinstance(callee, Handle):
        return [callee] if changing is None or "nonlocal" in changing else []
    return call.before if call.result is None else []  # Such as `fill(box)`.


@lru_cache(maxsize=1)
def _changing_methods(handout: Handout) -> set[str] | None:
    """The reference's methods that change their object, or None if there is no reference.

    The set also holds "nonlocal" if one of the reference's closures changes its variables.
    """
    if not (nodes := all_nodes(*handout.reference_statements)):
        return None
    functions = [each for each in nodes if isinstance(each, ast.FunctionDef)]
    changing = {each.name for each in functions if "self" in changed_names(each)}
    for _ in range(3):  # A method that calls a changing method changes the object too.
        changing |= {each.name for each in functions if names_used(each) & changing}
    if any(isinstance(each, ast.Nonlocal) for each in nodes):
        changing.add("nonlocal")
    return changing


def earlier_calls_text(call: Call) -> str:
    """Such as "After box = Box(), box.add(1): ". It also names the objects in `call.text`."""
    steps = steps_to(call) if call.steps is None else call.steps
    made = {id(each.result) for each in steps if _makes(each)}
    objects = [each for one in (*steps, call) for each in objects_in(one) if id(each) in made]
    uses, taken = Counter(map(id, objects)), Counter[str]()
    if call.steps:  # The order of unrelated calls matters here, so every object gets a variable.
        uses += uses
    for each in {id(each): each for each in objects}.values():
        name = each._variable() if uses[id(each)] > 1 else ""
        taken[name] += 1
        vars(each)["_name_given"] = f"{name}{taken[name]}" if name and taken[name] > 1 else name
    lines = []
    for step in steps:
        times_used = uses[id(step.result)] if _makes(step) else 0
        if times_used != 1:  # An object that is used only once is written where it is used.
            lines.append(f"{step.result._name_given} = {step.text}" if times_used else step.text)
    runs = [(text, len(list(repeats))) for text, repeats in groupby(lines)]
    listed = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    if len(listed) > MOST_LISTED:
        listed = [*listed[:3], f"{len(listed) - 6} more steps", *listed[-3:]]
    return f"After {', '.join(listed)}: " if listed else ""


def _makes(call: Call) -> bool:
    return isinstance(call.result, Handle) and call.result._maker is call
