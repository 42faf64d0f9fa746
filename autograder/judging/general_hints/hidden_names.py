"""A function, method or test that is hidden by something else with the same name."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator

from autograder.execution.runner import Place
from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.source.bindings import Definition, functions_in
from autograder.source.program import Program
from autograder.source.scopes import Scope, scope_at
from autograder.source.tree_nodes import all_nodes


def for_error(failure: Failure, program: Program) -> Iterator[Hint]:
    place = failure.raised.place if failure.raised else None
    is_not_callable = failure.error == "TypeError" and "not callable" in failure.error_text
    if not (is_not_callable or failure.error in ("NameError", "UnboundLocalError")):
        return
    calls = _called_at(place, program) if place else []
    if place:
        scope = scope_at(place.file, place.line, program.statements_of(place.file))
        for name in (each.id for each in calls if isinstance(each, ast.Name)):
            if is_not_callable or f"'{name}'" in failure.error_text:
                yield from _hidden_function(name, scope)
    if is_not_callable:
        called = {each.attr for each in calls if isinstance(each, ast.Attribute)}
        method = program.spelling(failure.function).rpartition(".")[2] if not place else ""
        yield from _hidden_method(called | {method}, program)


def _hidden_method(names: set[str], program: Program) -> Iterator[Hint]:
    for parsed in program.files:
        for kind in (each for each in parsed.statements if isinstance(each, ast.ClassDef)):
            methods = {each.name for _, each in functions_in([kind]) if not each.decorator_list}
            for node in all_nodes(kind):
                match node:
                    case ast.Attribute(ast.Name("self"), name, ast.Store()):
                        if name in methods & names:
                            yield hint("hidden_method", Place(parsed.file, node.lineno), name)


def tests_of_one_name(program: Program) -> Iterator[Hint]:
    for parsed in program.files:
        tests = program.tests[parsed.file.path]
        top_level = [each for each in tests if each in parsed.statements]
        for name, count in Counter(each.name for each in top_level).items():
            if count > 1:
                second = [each for each in top_level if each.name == name][1]
                yield hint("tests_of_one_name", Place(parsed.file, second.lineno), count, name)


def _called_at(place: Place, program: Program) -> list[ast.expr]:
    nodes = all_nodes(*program.statements_of(place.file))
    return [each.func for each in nodes if isinstance(each, ast.Call) and each.lineno == place.line]


def _hidden_function(name: str, scope: Scope) -> Iterator[Hint]:
    bound = [each for outer in scope.outwards() for each in reversed(outer.names.get(name, ()))]
    if not bound or isinstance(bound[0].value, Definition | ast.alias | ast.Lambda):
        return
    nearest, *others = bound
    is_built_in = hasattr(builtins, name)
    if is_built_in or any(isinstance(each.value, Definition | ast.alias) for each in others):
        place = Place(scope.file, getattr(nearest.statement, "lineno", 1))
        yield hint("hidden_function", place, name, "Python's" if is_built_in else "the")
