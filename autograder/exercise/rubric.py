"""Read `rubric.toml` and the stubs that it names into an `Exercise`."""

import ast
import graphlib
import keyword
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder.base.phrases import suggestion
from autograder.base.records import SourceFile
from autograder.exercise.checks import CELL_CHECK, CHECKS, DEFAULT_CHECK
from autograder.exercise.constructs import read_constructs
from autograder.exercise.model import (
    DEFAULT_SECONDS,
    MOST_POINTS,
    VISIBILITIES,
    Criterion,
    Exercise,
    is_test_module,
)
from autograder.exercise.notebook import CELL_SECONDS, read_notebook
from autograder.exercise.notebook_cells import Role
from autograder.exercise.tables import TomlTable, read_text
from autograder.exercise.targets import guessed_targets, judgeable_names, targets_in

FORMAT = 1
_FILE_KEYS = ("stubs", "given", "examples", "rules")
_MODES = (("runs", "apart"), ("runs", "together"))
# A file with such a name would hide the module from pytest, or from the student's own imports.
TAKEN_NAMES = {*sys.stdlib_module_names, "autograder", "check", "conftest", "pytest"}


def read_exercise(folder: Path, solutions: Path | None) -> Exercise:
    rubric = TomlTable.read(folder / "rubric.toml")
    if rubric.get("format", int, FORMAT) != FORMAT:
        rubric.refuse("format", f"must be {FORMAT}; a higher number needs a newer grader")
    if "notebook" in rubric.values:
        return _notebook_exercise(rubric, folder, solutions)
    rubric.allow_only("format", "title", *_FILE_KEYS, "runs", "seconds", "spellings", "criteria")
    if (runs := rubric.get("runs", str, "")) not in ("", "apart", "together"):
        rubric.refuse("runs", 'must be "apart" or "together"')
    spellings = rubric.table("spellings")
    for table in (spellings, *rubric.entries("criteria")):
        for key, value in table.values.items():
            if (key in _FILE_KEYS and ".py" in str(value)) or (key, value) in _MODES:
                table.refuse(key, "belongs at the top of the file, above the first [table]")
    stubs = tuple(_module(rubric, "stubs", path, folder) for path in rubric.texts("stubs"))
    if not stubs:
        rubric.refuse("stubs", "must name at least one module")
    given = tuple(_module(rubric, "given", path, folder) for path in rubric.texts("given"))
    examples = _module(rubric, "examples", rubric.get("examples", str, "test_examples.py"), folder)
    if rules := rubric.get("rules", str, ""):
        _module(rubric, "rules", rules, folder)
    _refuse_two_roles(rubric, examples.path)
    names = [name for stub in stubs for name in dict.fromkeys(judgeable_names(stub))]
    targets = {target.name: target for stub in stubs for target in targets_in(stub)}
    judged = {name for entry in rubric.entries("criteria") for name in entry.texts("judges")}
    judged |= {name.partition(".")[0] for name in judged if not name.endswith(".py")}
    if solutions:
        reference = [_module(rubric, "stubs", stub.path, solutions) for stub in stubs]
        lacking = judged & {n for file in reference for n in judgeable_names(file)} - set(names)
        added = [each for file in reference for each in targets_in(file) if each.name in lacking]
    else:
        lacking = {name for name in judged - set(names) if name.replace(".", "", 1).isidentifier()}
        lacking = {name for name in lacking if not name.endswith(".py")}
        added = guessed_targets(sorted(n for n in lacking if "." not in n), stubs, examples)
    names += sorted(lacking)
    files = [stub.path for stub in stubs if not is_test_module(stub.path)]
    criteria = _criteria(rubric, names + files, solutions)
    # The names inside a script are not targets, unless a criterion judges them too.
    targets = {n: t for n, t in targets.items() if f"{t.module}.py" not in judged or n in judged}
    return Exercise(
        name=folder.name,
        title=rubric.get("title", str),
        folder=folder,
        solutions=solutions,
        criteria=criteria,
        stubs=stubs,
        given=given,
        examples=examples,
        rules=rules,
        targets=targets | {target.name: target for target in added},
        spellings=_spellings(spellings, names),
        seconds=_seconds(rubric) or DEFAULT_SECONDS,
        runs=runs,
    )


def _notebook_exercise(rubric: TomlTable, folder: Path, solutions: Path | None) -> Exercise:
    rubric.allow_only("format", "title", "notebook", "seconds", "markers", "criteria")
    notebook = read_notebook(rubric, folder, solutions)
    tests = [cell.name for cell in notebook.cells if cell.role is Role.TEST]
    criteria = {}
    for entry in rubric.tables("criteria"):
        criterion = _criterion(entry, [], solutions, (CELL_CHECK, "manual"))
        if criterion.check == CELL_CHECK and criterion.id not in tests:
            near = suggestion(criterion.id, tests)
            entry.refuse("id", f"matches no test cell's `grade_id` in {notebook.path.name}{near}")
        criteria[criterion.id] = criterion
    for cell in notebook.cells:
        if cell.is_graded and cell.name not in criteria:
            rubric.refuse("criteria", f"has no entry for the graded cell `{cell.name}`")
    if all(criterion.is_bonus for criterion in criteria.values()):
        rubric.refuse("criteria", "must list at least one criterion that is not a `bonus`")
    return Exercise(
        name=folder.name,
        title=rubric.get("title", str),
        folder=folder,
        solutions=solutions,
        criteria=tuple(criteria.values()),
        seconds=_seconds(rubric) or CELL_SECONDS,
        notebook=notebook,
    )


def _seconds(table: TomlTable) -> float | None:
    seconds = table.values.get("seconds")
    if seconds is not None and not (type(seconds) in (int, float) and 0.1 <= seconds <= 600):
        table.refuse("seconds", "must be a number from 0.1 to 600, without quotes")
    return seconds


def _module(table: TomlTable, key: str, name: str, folder: Path) -> SourceFile:
    module = name.removesuffix(".py")
    if module == name or not module.isidentifier() or keyword.iskeyword(module):
        table.refuse(key, f"names {name}, which is not a module's file name such as `shapes.py`")
    if module in TAKEN_NAMES:
        table.refuse(key, f"names {name}, but Python or the grader has a module of that name")
    _require_file(table, key, name, folder)
    text = read_text(folder / name)
    try:
        ast.parse(text)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        table.refuse(key, f"names {name}, but {folder / name} has a syntax error on line {line}")
    return SourceFile(name, text)


def _require_file(table: TomlTable, key: str, name: str, folder: Path) -> None:
    """By its exact name, so that an exercise written on a Mac works on Linux too."""
    if name.endswith(".py") and (folder / name).is_file() and name in os.listdir(folder):
        return
    present = [path.name for path in folder.glob("*.py") if path.is_file()]
    table.refuse(key, f"names {name}, which is missing from {folder}{suggestion(name, present)}")


def _refuse_two_roles(rubric: TomlTable, examples: str) -> None:
    roles = {examples: "examples"}
    for key in ("stubs", "given", "rules"):
        for path in rubric.texts(key) if rubric.values.get(key) else ():
            if roles.setdefault(path, key) != key:
                rubric.refuse(key, f"names {path}, which is already in `{roles[path]}`")


def _spellings(table: TomlTable, names: list[str]) -> dict[str, tuple[str, ...]]:
    own = {name.rpartition(".")[2] for name in names}
    for name in table.values:
        if name not in own:
            near = suggestion(name, own)
            table.refuse(name, f"is not the name of a function, class or method in the stubs{near}")
        for other in table.texts(name):
            if not other.isidentifier():
                table.refuse(name, f"names `{other}`, which is not a Python name")
            if other != name and other in names and name in names:
                table.refuse(name, f"names `{other}`, which is another name in the stubs")
    return {name: table.texts(name) for name in table.values}


def _criteria(rubric: TomlTable, names: list[str], solutions: Path | None) -> tuple[Criterion, ...]:
    entries = {entry.get("id", str): entry for entry in rubric.tables("criteria")}
    checks = [*dict.fromkeys([DEFAULT_CHECK, *(each for each in CHECKS if each != CELL_CHECK)])]
    criteria = tuple(_criterion(entry, names, solutions, checks) for entry in entries.values())
    with_suite = [criterion.id for criterion in criteria if criterion.suite]
    if not with_suite:
        rubric.refuse("criteria", "must list at least one criterion with a suite")
    if all(criterion.is_bonus for criterion in criteria):
        rubric.refuse("criteria", "must list at least one criterion that is not a `bonus`")
    if not any(criterion.points for criterion in criteria if not criterion.is_bonus):
        rubric.refuse("criteria", "must list at least one criterion that is worth some `points`")
    for criterion in criteria:
        if criterion.suite in rubric.texts("stubs"):
            entries[criterion.id].refuse("suite", f"names {criterion.suite}, which is a stub")
        for earlier in sorted(set(criterion.builds_on).difference(with_suite)):
            entries[criterion.id].refuse(
                "builds_on",
                f"names `{earlier}`, which is not a criterion with a suite"
                + suggestion(earlier, with_suite),
            )
    try:
        graphlib.TopologicalSorter({each.id: each.builds_on for each in criteria}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        entries[cycle[0]].refuse("builds_on", f"makes a cycle: {' -> '.join(reversed(cycle))}")
    return criteria


def _points(entry: TomlTable) -> float:
    points = entry.values.get("points", 1)
    if type(points) not in (int, float) or not 0 <= points <= MOST_POINTS:
        entry.refuse("points", f"must be a number from 0 to {MOST_POINTS:,}, such as 2 or 2.5")
    return float(points)


def _criterion(
    entry: TomlTable, names: list[str], solutions: Path | None, checks: Sequence[str]
) -> Criterion:
    """The first of `checks` is the default."""
    check = entry.get("check", str, checks[0])
    if check not in checks:
        entry.refuse("check", f"must be one of {', '.join(checks)}")
    kind = CHECKS[check]
    for other in CHECKS:
        for key in entry.values:
            if key in CHECKS[other].keys and key not in kind.keys:
                entry.refuse(key, f'can be used only with check = "{other}"')
    common_keys = ("seconds", "id", "title", "task", "check", "bonus", "hints", "hint", "points")
    entry.allow_only(*common_keys, "visibility", *kind.keys)
    if "hint" in entry.values and "hints" in entry.values:
        entry.refuse("hint", "cannot be used together with `hints`; put it in that list")
    forbid, require = read_constructs(entry)
    criterion = Criterion(
        id=entry.get("id", str),
        title=entry.get("title", str),
        check=check,
        task=entry.get("task", str, ""),
        suite=entry.get("suite", str) if kind.has_suite else "",
        judges=entry.texts("judges"),
        builds_on=entry.texts("builds_on"),
        is_bonus=entry.get("bonus", bool, False),
        hints=entry.texts("hints") or entry.texts("hint"),
        at_least=entry.get("at_least", int, 3),
        seconds=_seconds(entry),
        points=_points(entry),
        is_partial=entry.get("partial", bool, False),
        forbid=forbid,
        require=require,
        tests=entry.texts("tests"),
        visibility=entry.get("visibility", str, ""),
    )
    if criterion.visibility not in ("", *VISIBILITIES):
        entry.refuse("visibility", f"must be one of {', '.join(VISIBILITIES)}")
    if criterion.at_least < 1:
        entry.refuse("at_least", "must be 1 or more")
    if kind.has_suite and not criterion.judges:
        entry.refuse("judges", "must name at least one function, class, method or script")
    for name in criterion.judges:
        if name not in names:
            near = suggestion(name, names)
            entry.refuse("judges", f"names `{name}`, which no stub defines{near}")
        if name not in criterion.scripts and names.count(name.partition(".")[0]) > 1:
            entry.refuse("judges", f"names `{name}`, which more than one stub defines")
    if criterion.suite and solutions:
        _require_file(entry, "suite", criterion.suite, solutions)
    return criterion
