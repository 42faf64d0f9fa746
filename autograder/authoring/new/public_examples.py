"""Make an example for the self-check that reveals neither the answer nor all of the tests."""

import ast
import copy
import doctest
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from autograder.authoring.new.doctest_suites import docstrings_in
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.suite_outline import OutlinedTest, is_check
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import (
    Definition,
    bindings,
    names_read,
    needed_for,
    one_import_each,
    without_docstring,
)

_FIXTURES = {"self", "capsys", "monkeypatch", "tmp_path"}
_LIBRARIES = {*sys.stdlib_module_names, "pytest", "numpy", "pandas"}
# A test with any of these may compute the answer itself, and so reveal it.
_LOGIC = (ast.Lambda, ast.comprehension, ast.For, ast.While, ast.If, ast.BinOp, ast.FunctionDef)


def as_test(body: Sequence[ast.stmt], arguments: Sequence[str] = ()) -> str:
    (function,) = ast.parse(f"def test_example({', '.join(arguments)}): pass").body
    assert isinstance(function, ast.FunctionDef)
    function.body = [*body]
    return ast.unparse(ast.fix_missing_locations(function))


def from_docstrings(names: Sequence[str], stubs: Solution) -> str:
    """A test made from a docstring's `>>>` lines, up to the first that gives no plain value."""
    for node in (stubs.nodes[name] for name in names if name in stubs.nodes):
        lines = []
        with suppress(ValueError, SyntaxError):
            text = ast.get_docstring(node) if isinstance(node, Definition) else None
            for each in doctest.DocTestParser().get_examples(text or ""):
                code = ast.parse(each.source, mode="eval" if each.want else "exec")
                if "print" in names_read(code):
                    break
                value = repr(ast.literal_eval(each.want.strip())) if each.want else ""
                lines.append(f"assert ({each.source}) == {value}" if value else each.source)
        if any(line.startswith("assert") for line in lines):
            body = ast.parse("\n".join(lines))
            return as_test([*_imports(names_read(body), stubs), *body.body])
    return ""


def from_doctests(names: Sequence[str], stubs: Solution, flags: str) -> str:
    """All of the stubs' examples, for homework that is graded by them."""
    lines = [
        f"import {stubs.module_of[name]}\ncheck({text!r}, {stubs.module_of[name]}{flags})"
        for name in names
        if name in stubs.nodes
        for _, text in docstrings_in(stubs.nodes[name])
    ]
    return as_test(ast.parse("\n".join(lines)).body) if lines else ""


def from_tests(
    tests: Sequence[OutlinedTest],
    suite: Sequence[ast.stmt],
    stubs: Solution,
    given: Collection[str],
) -> str:
    """The first plain check of a test, provided that other checks stay hidden."""
    checks = sum(is_check(node) for test in tests for node in ast.walk(test.node))
    has_cases = any(_first_case(test.node) for test in tests)
    for test in tests if checks > 1 or has_cases else ():
        if isinstance(test.node, NamedFunction) and test.uses:
            for body, fixtures in _up_to_first_check(test, suite):
                if code := _self_contained(body, suite, stubs, given):
                    return as_test(code, fixtures)
    return ""


def _up_to_first_check(
    test: OutlinedTest, suite: Sequence[ast.stmt]
) -> Iterator[tuple[list[ast.stmt], list[str]]]:
    """The test up to its first check, with its set-up and first parameters written out."""
    node = test.node
    assert isinstance(node, NamedFunction)
    steps = without_docstring(node)
    end = next((n for n, step in enumerate(steps, 1) if any(map(is_check, ast.walk(step)))), 0)
    before = _first_case(node)
    for member in test.owner.body if test.owner else ():
        if isinstance(member, NamedFunction) and member.name in ("setUp", "setup_method"):
            before += without_docstring(member)
    arguments = [each.arg for each in node.args.args]
    for fixture in (
        each for each in suite if isinstance(each, NamedFunction) and each.name in arguments
    ):
        match without_docstring(fixture):
            case [*first, ast.Return(ast.expr() as value)] if not fixture.args.args:
                before += [*first, ast.Assign([ast.Name(fixture.name, ast.Store())], value)]
    left = set(arguments) - {name for each in before for name, _ in bindings(each)}
    is_only_marked = all("mark" in names_read(each) for each in node.decorator_list)
    is_run = not {"skip", "skipif", "xfail"} & names_read(ast.Tuple(node.decorator_list))
    if end and left <= _FIXTURES and is_only_marked and is_run:
        body = [*before, *steps[:end]]
        if "self" in names_read(ast.Module(body, [])):
            body[:0] = ast.parse("import unittest\nself = unittest.TestCase()").body
        yield copy.deepcopy(body), sorted(left - {"self"})


def _first_case(node: Definition) -> list[ast.stmt]:
    cases: list[ast.stmt] = []
    for decorator in node.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(attr="parametrize"), [names, ast.List([first, _, *_]), *_]):
                with suppress(ValueError):
                    given = ast.literal_eval(names)
                    targets = given if isinstance(given, str) else ", ".join(given)
                    cases += ast.parse(f"{targets} = {ast.literal_eval(first)!r}").body
    return cases


def _self_contained(
    body: list[ast.stmt], suite: Sequence[ast.stmt], stubs: Solution, given: Collection[str]
) -> list[ast.stmt]:
    """The code with the imports that it needs, or nothing if it needs more of the hidden file."""
    code = ast.Module(body, [])
    nodes = list(ast.walk(code))
    names = [each for each in nodes if isinstance(each, ast.Name)]
    free = {each.id for each in names} - {e.id for e in names if isinstance(e.ctx, ast.Store)}
    own = [each for each in nodes if isinstance(each, ast.Attribute) and _is_on_self(each)]
    set_here = {each.attr for each in own if isinstance(each.ctx, ast.Store)}
    if any(isinstance(each, _LOGIC) for each in nodes):
        return []
    if any(each.attr not in set_here and not each.attr.startswith("assert") for each in own):
        return []
    imports = _imports(free, stubs)
    for statement in needed_for(free - stubs.module_of.keys(), one_import_each(suite)):
        match statement:
            case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)):
                is_public = module.partition(".")[0] in (*_LIBRARIES, *stubs.trees, *given)
                if is_public or module == "autograder.testing":
                    imports.insert(0, statement)
                    continue
        return []
    return [*imports, *body]


def _imports(names: Collection[str], stubs: Solution) -> list[ast.stmt]:
    lines = (
        f"from {home} import {name}" for name, home in stubs.module_of.items() if name in names
    )
    return ast.parse("\n".join(lines)).body


def _is_on_self(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and node.value.id == "self"
