"""Read `rubric.toml` and the stubs that it names into an `Exercise`."""

import ast
import graphlib
from collections.abc import Iterator
from pathlib import Path
from typing import cast, get_args

from autograder.exercise.model import Check, Criterion, Exercise, Target
from autograder.exercise.tables import Table, read_text, suggestion
from autograder.records import SourceFile

FORMAT = 1


def read_exercise(folder: Path, solutions: Path | None, name: str = "") -> Exercise:
    rubric = Table.read(folder / "rubric.toml")
    rubric.allow_only(
        "format", "title", "stubs", "given", "examples", "rules", "spellings", "criteria"
    )
    if rubric.get("format", int, FORMAT) != FORMAT:
        rubric.refuse("format", f"must be {FORMAT}; a higher one needs a newer grader")
    stubs = tuple(_module(rubric, "stubs", path) for path in rubric.texts("stubs"))
    if not stubs:
        rubric.refuse("stubs", "must name at least one module")
    rules = rubric.get("rules", str, "")
    if rules:
        _module(rubric, "rules", rules)
    spellings = rubric.table("spellings")
    return Exercise(
        name=name or folder.name,
        title=rubric.get("title", str),
        folder=folder,
        solutions=solutions,
        criteria=_criteria(rubric, {name for stub in stubs for name in _names(stub)}, solutions),
        stubs=stubs,
        given=tuple(_module(rubric, "given", path) for path in rubric.texts("given")),
        examples=_module(rubric, "examples", rubric.get("examples", str, "test_examples.py")),
        rules=rules,
        targets={target.name: target for stub in stubs for target in _targets(stub)},
        spellings={name: spellings.texts(name) for name in spellings.values},
    )


def _module(rubric: Table, key: str, name: str) -> SourceFile:
    path = rubric.path.parent / name
    if path.suffix != ".py" or path.name != name or not path.is_file():
        rubric.refuse(key, f"names {name}, which is not a .py file beside the rubric")
    text = read_text(path)
    try:
        ast.parse(text)
    except SyntaxError as error:
        rubric.refuse(key, f"names {name}, which has a syntax error on line {error.lineno}")
    return SourceFile(name, text)


def _targets(stub: SourceFile) -> Iterator[Target]:
    module = stub.path.removesuffix(".py")
    if module.startswith("test_"):
        return
    for node in ast.parse(stub.text).body:
        match node:
            case ast.FunctionDef(name=name):
                yield Target(name, module, "function")
            case ast.ClassDef(name=name):
                yield Target(name, module, "class")
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                is_blank = isinstance(value, ast.Constant) and value.value is ...
                yield Target(name, module, "function" if is_blank else "value")


def _names(stub: SourceFile) -> Iterator[str]:
    """All that a criterion can judge."""
    yield from (target.name for target in _targets(stub))
    for node in ast.parse(stub.text).body:
        if isinstance(node, ast.ClassDef):
            methods = (method for method in node.body if isinstance(method, ast.FunctionDef))
            yield from (f"{node.name}.{method.name}" for method in methods)


def _criteria(rubric: Table, names: set[str], solutions: Path | None) -> tuple[Criterion, ...]:
    entries = {entry.get("id", str): entry for entry in rubric.tables("criteria")}
    criteria = tuple(_criterion(entry, names, solutions) for entry in entries.values())
    with_suite = [criterion.id for criterion in criteria if criterion.check == "suite"]
    if not with_suite:
        rubric.refuse("criteria", "must list at least one criterion with a suite")
    for criterion in criteria:
        for earlier in set(criterion.builds_on).difference(with_suite):
            entries[criterion.id].refuse(
                "builds_on",
                f"names `{earlier}`, which is no criterion with a suite"
                + suggestion(earlier, with_suite),
            )
    try:
        graphlib.TopologicalSorter({each.id: each.builds_on for each in criteria}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        entries[cycle[0]].refuse("builds_on", f"makes a cycle: {' -> '.join(reversed(cycle))}")
    return criteria


def _criterion(entry: Table, names: set[str], solutions: Path | None) -> Criterion:
    check = entry.get("check", str, "suite")
    if check not in get_args(Check):
        entry.refuse("check", f"must be one of {', '.join(get_args(Check))}")
    own_keys = {"suite": ("suite", "judges", "builds_on"), "has_tests": ("at_least",)}
    entry.allow_only("id", "title", "task", "check", "bonus", "hints", *own_keys.get(check, ()))
    criterion = Criterion(
        id=entry.get("id", str),
        title=entry.get("title", str),
        check=cast(Check, check),
        task=entry.get("task", str, ""),
        suite=entry.get("suite", str) if check == "suite" else "",
        judges=entry.texts("judges"),
        builds_on=entry.texts("builds_on"),
        is_bonus=entry.get("bonus", bool, False),
        hints=entry.texts("hints"),
        at_least=entry.get("at_least", int, 3),
    )
    if criterion.at_least < 1:
        entry.refuse("at_least", "must be 1 or more")
    if check == "suite" and not criterion.judges:
        entry.refuse("judges", "must name at least one function, class or method")
    for name in set(criterion.judges) - names:
        entry.refuse("judges", f"names `{name}`, which no stub defines{suggestion(name, names)}")
    if criterion.suite and solutions and not (solutions / criterion.suite).is_file():
        entry.refuse("suite", f"names {criterion.suite}, which is missing from {solutions}")
    return criterion
