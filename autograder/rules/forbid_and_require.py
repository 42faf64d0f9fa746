"""A criterion's `forbid` and `require`, checked on the judged code and its helpers."""

import ast
import builtins
import sys
from collections.abc import Collection, Iterator

from autograder.base.records import Finding, SourceFile
from autograder.exercise.constructs import Construct
from autograder.exercise.model import Criterion, loose
from autograder.source.definitions import module_name
from autograder.source.evaluation import Evaluation
from autograder.source.meanings import Member, Outside
from autograder.source.program import Program
from autograder.source.reach import Reach, Use
from autograder.source.scopes import Bound, Comprehension, Function, Loop, Scope

_TYPES = ("str", "list", "tuple", "dict", "set", "deque")
_NODES = {"loops": Loop, "comprehensions": Comprehension}
# For each kind: what the code does, what `require` asks for, and what `forbid` rules out.
_WORDS = {
    "loops": ("has a loop", "use a `for` or `while` loop", "`for` and `while` statements"),
    "comprehensions": (
        "has a comprehension",
        "use a comprehension",
        "comprehensions and generator expressions",
    ),
    "recursion": (
        "is recursive",
        "use recursion",
        "a function that calls itself, directly or through another function",
    ),
    "call": ("uses `{}`", "call `{}`", "`{}`, under any name"),
    "import": ("uses the module `{}`", "use the module `{}`", "anything from `{}`"),
}


def forbidden(program: Program, criterion: Criterion, stand_ins: Collection[str]) -> list[Finding]:
    reach, findings = Reach(program, criterion.judges, stand_ins), []
    for construct in criterion.forbid:
        does, _, without = (each.format(construct.name) for each in _WORDS[construct.kind])
        for step, unit in _occurrences(construct, reach, criterion, is_required=False):
            message = f"{_name_of(unit, step.scope)} {does}, which this task does not allow"
            advice = f"Solve it without {without}. This also applies to its helper functions."
            findings.append(
                _finding(message, step.scope.file, getattr(step.node, "lineno", 1), advice)
            )
    return sorted(dict.fromkeys(findings), key=lambda each: (each.file, each.line))


def missing(program: Program, criterion: Criterion) -> list[Finding]:
    """What `require` misses. The student's helpers count, even if a stand-in replaces them."""
    reach, findings = Reach(program, criterion.judges, is_generous=True), []
    for construct in criterion.require:
        if not any(_occurrences(construct, reach, criterion, is_required=True)):
            should = _WORDS[construct.kind][1].format(construct.name)
            message = f"This task asks you to {should}, and {_listed(criterion, program)} not"
            advice = "You can do so in the task's own code, or in a helper function that it uses."
            unit, scope = next(iter(reach.units.items()), (None, None))
            line = getattr(unit, "lineno", 1)
            findings.append(
                _finding(message, scope.file, line, advice) if scope else Finding(message)
            )
    return findings


def text_run_as_code(program: Program, criterion: Criterion, stand_ins: Collection[str]) -> str:
    """Where the judged code uses `eval` or `exec`, other than on `input()`. Empty if nowhere."""
    if program.all_words.isdisjoint(("eval", "exec")):
        return ""
    reach = Reach(program, criterion.judges, stand_ins)
    harmless = {
        node.func
        for use in reach.uses
        if isinstance(node := use.step.node, ast.Call) and node.args
        if isinstance(text := node.args[0], ast.Call) and ast.unparse(text.func) == "input"
    }
    for name, use in reach.outside_names():
        if name in ("builtins.eval", "builtins.exec") and use.step.node not in harmless:
            place = use.step.scope.file.place(getattr(use.step.node, "lineno", 1))
            return f"`{name.removeprefix('builtins.')}` in {place}"
    return ""


def _finding(message: str, file: SourceFile, line: int, advice: str) -> Finding:
    return Finding(message, file.path, line, file.place(line), advice)


def _listed(criterion: Criterion, program: Program) -> str:
    *others, last = map(program.spelling, criterion.judges)
    return f"{', '.join(others)} and {last} do" if others else f"{last} does"


def _name_of(unit: ast.AST, scope: Scope | None) -> str:
    while scope and not isinstance(unit, ast.FunctionDef | ast.ClassDef):
        unit, scope = scope.node, scope.parent
    return getattr(unit, "name", "Your code")


def _occurrences(
    construct: Construct, reach: Reach, criterion: Criterion, *, is_required: bool
) -> Iterator[tuple[Evaluation, ast.AST]]:
    if construct.kind == "recursion":
        yield from _recursive_calls(reach)
        return
    if construct.kind == "import":
        prefix = f"{construct.name}."
        uses = [use for name, use in reach.outside_names() if f"{name}.".startswith(prefix)]
        if is_required:  # An import that nothing uses is not enough.
            uses = [use for use in uses if use.meanings]
        uses += [use for use in reach.uses if _is_from_own_module(use, construct.name)]
    elif construct.kind == "call":
        is_own = _may_be_own(construct.name, reach, criterion, is_required=is_required)
        uses = [use for use in reach.uses if _calls(use, construct.name, reach, may_be_own=is_own)]
    else:
        uses = [use for use in reach.uses if isinstance(use.step.node, _NODES[construct.kind])]
    yield from ((use.step, use.unit) for use in uses)


def _is_from_own_module(use: Use, name: str) -> bool:
    modules = (each.scope.module for each in use.meanings if isinstance(each, Bound))
    others = (each for each in modules if each is not use.step.scope.module)
    return name not in sys.stdlib_module_names and any(module_name(m.file) == name for m in others)


def _may_be_own(name: str, reach: Reach, criterion: Criterion, *, is_required: bool) -> bool:
    """Whether `call NAME` can mean the student's own function: mostly if a task asks for it."""
    program, last = reach.lookup.program, name.rpartition(".")[2]
    if name in criterion.judges and not is_required:
        return False
    is_stub = last in program.exercise.targets or last in program.handout.methods
    return is_stub or (is_required and name == last and not hasattr(builtins, name))


def _calls(use: Use, name: str, reach: Reach, *, may_be_own: bool) -> bool:
    """Passing a function on, as in `map(sorted, rows)`, counts as calling it."""
    step = use.step
    if step.is_only_named or not use.meanings:
        return False
    owner, _, last = name.rpartition(".")
    is_method = step.is_called and (not owner or owner[0].isupper() or owner in _TYPES)
    spellings = set(map(loose, reach.lookup.program.exercise.accepted(last)))
    for meaning in use.meanings:
        if isinstance(meaning, Outside) and not meaning.name.startswith("."):
            if f".{meaning.name}".endswith(f".{name}"):
                return True
        elif isinstance(meaning, Outside | Member):
            is_theirs = step.node in reach.own_members and not may_be_own
            if is_method and meaning.name.lstrip(".") == last and not is_theirs:
                return True
        elif isinstance(meaning, Bound) and may_be_own and not isinstance(meaning.value, ast.arg):
            names = meaning.scope.names
            if any(loose(each) in spellings and meaning in names[each] for each in names):
                return True
    return False


def _recursive_calls(reach: Reach) -> Iterator[tuple[Evaluation, ast.AST]]:
    """The calls from which a chain of calls leads back to the function that makes them."""
    for unit, callees in reach.calls.items():
        for callee, step in callees.items() if isinstance(unit, Function) else ():
            found, latest = {callee}, {callee}
            while latest and unit not in found:
                latest = {other for each in latest for other in reach.calls.get(each, ())} - found
                found |= latest
            if unit in found and not isinstance(step.node, ast.Lambda):
                yield step, unit
