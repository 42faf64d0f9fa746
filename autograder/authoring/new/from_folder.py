"""Draft an exercise from a folder that holds a solution and its tests."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from autograder.authoring.new import public_examples
from autograder.authoring.new.cutting import Cut, cut_module
from autograder.authoring.new.draft import EXAMPLES, Draft
from autograder.authoring.new.flat_imports import FlatImports
from autograder.authoring.new.folder_data import add_data_files
from autograder.authoring.new.folder_roles import Module, Roles, roles_in
from autograder.authoring.new.grouping import groups_of
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.suite_outline import SuiteOutline, modules_run
from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.exercise.kit import PACKAGE
from autograder.exercise.rubric import TAKEN_NAMES
from autograder.exercise.tables import read_text

_INSTRUCTIONS = (".docs/instructions.md", "instructions.md", "readme.md")
_TO_WRITE = "# Write your code here.\n"
_PYTESTS_MARKS = {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings"}


def draft_from_folder(folder: Path, title: str) -> Draft:
    roles, draft = roles_in(folder), Draft(title)
    _refuse_unusable_names(roles)
    modules = [*roles.solutions.values(), *roles.given, *roles.helpers, *roles.packages]
    folders = {part for each in modules for part in each.path.parts[:-1]}
    names = {*roles.solutions, *(each.name for each in (*roles.given, *roles.helpers))}
    flat = FlatImports(names, folders)
    reference = {name: flat.rewritten(each.text) for name, each in roles.solutions.items()}
    draft.stubs = [f"{name}.py" for name in reference]
    draft.given = [f"{each.name}.py" for each in roles.given]
    draft.hidden |= {f"{name}.py": text for name, text in reference.items()}
    draft.public |= {f"{each.name}.py": flat.rewritten(each.text) for each in roles.given}
    testers = [*roles.suites, *roles.conftests, *roles.helpers]
    suites = _add_tests(draft, roles, flat)
    _add_criteria(draft, roles, suites, Solution(reference), folders, flat)
    add_data_files(draft, roles, folder)
    if any("subprocess" in each.text and modules_run(each.tree) & {*reference} for each in testers):
        own = draft.hidden.get("conftest.py", "")
        adapter = read_text(PACKAGE / "authoring/starter/subprocess_conftest.py")
        draft.hidden["conftest.py"] = f"{decode(own) if isinstance(own, bytes) else own}\n{adapter}"
        draft.to_check.append("In conftest.py, `subprocess.run` now runs the student's script.")
    known = {str(path).lower(): path for path in roles.others}
    if sheet := next((known[each] for each in _INSTRUCTIONS if each in known), None):
        text = decode((folder / sheet).read_bytes()).replace("\r\n", "\n")
        draft.introduction = re.sub(r"\A\s*# .*", "", text)
        draft.to_check.append(f"The sheet starts with your {sheet}: is all of it for students?")
    judged = {name for each in draft.criteria for name in each.judges}
    if empty := [n for n in draft.stubs if draft.public[n] == _TO_WRITE and n not in judged]:
        draft.to_check.append(f"Students get {listing(empty)} empty, as it may hold the answer.")
    if draft.given:
        draft.to_check.append(
            f"Students get {listing(draft.given)} finished. If that is part of the answer,"
            " move it to the solutions, and from `given` to `stubs`."
        )
    return draft


def _refuse_unusable_names(roles: Roles) -> None:
    for name in (*roles.solutions, *(each.name for each in roles.given)):
        if name in TAKEN_NAMES or not name.isidentifier() or name.startswith("test_"):
            raise UsageError(
                f"Rename {name}.py, also where the tests import it: an exercise's module needs a"
                " plain name that Python, pytest and the grader do not use."
            )


def _add_tests(draft: Draft, roles: Roles, flat: FlatImports) -> dict[str, Module]:
    """Copy them, with what they need. Gives the suites by their new names."""
    suites: dict[str, Module] = {}
    for each in roles.suites:
        stems = (each.name, "_".join(each.parts), f"{each.name}_hidden")
        names = (re.sub(r"\W", "_", stem) + ".py" for stem in stems)
        suites[next(n for n in names if n not in (*suites, *draft.hidden, EXAMPLES))] = each
    helpers = {f"{each.name}.py": each for each in (*roles.helpers, *roles.conftests)}
    changed = []
    for name, each in (suites | helpers).items():
        text = flat.rewritten(each.text, only_if_needed=True)
        draft.hidden[name] = each.content if text == each.text else text
        changed += [name] * (text != each.text)
        draft.marks |= set(re.findall(r"\bmark\.(\w+)", text)) - _PYTESTS_MARKS
    if len(roles.conftests) > 1:  # The one nearest to the tests comes last, and so wins.
        conftests = sorted(roles.conftests, key=lambda each: len(each.parts))
        draft.hidden["conftest.py"] = "\n\n".join(flat.rewritten(each.text) for each in conftests)
    texts = [each.text for each in (suites | helpers).values()]
    texts += [each.text for each in roles.solutions.values()]
    draft.hidden |= {path: code for text in texts for path, code in flat.forwarders(text)}
    for package in roles.packages:
        if package.name not in roles.solutions:
            for path in _imported_as(package, texts):
                draft.hidden[f"{path}/__init__.py"] = flat.rewritten(package.text)
    if changed:
        draft.to_check.append(
            f"Imports were rewritten in the kit's copy of {listing(changed)}: they now name"
            " modules, as an exercise has no packages."
        )
    return suites


def _imported_as(package: Module, texts: Iterable[str]) -> set[PurePosixPath]:
    ways = {package.parts[start:] for start in range(len(package.parts))}
    lines = [rf"(?m)^\s*(from|import) +{re.escape('.'.join(way))}\b" for way in ways]
    found = (
        way for way, line in zip(ways, lines, strict=True) if re.search(line, "\n".join(texts))
    )
    return {PurePosixPath(*way) for way in found}


def _add_criteria(
    draft: Draft,
    roles: Roles,
    suites: dict[str, Module],
    solution: Solution,
    folders: set[str],
    flat: FlatImports,
) -> None:
    helpers = [each.tree for each in (*roles.helpers, *roles.conftests)]
    outlines = {n: SuiteOutline(m.tree, helpers, solution, folders) for n, m in suites.items()}
    for stub_module in roles.stubs.values():
        blanks = {name: ast.dump(node) for name, node in stub_module.defined.items()}
        solution.given |= {n for n, v in solution.nodes.items() if blanks.get(n) == ast.dump(v)}
    groups = groups_of(outlines, solution)
    if not groups:
        raise UsageError(f"pytest would find no test in {listing(suites)}.")
    judged = {name for group in groups for name in group.criterion.judges}
    needed = judged.union(*(each.needed for each in outlines.values()))
    code = "\n".join(each.text for each in (*suites.values(), *roles.helpers, *roles.conftests))
    given = [each.name for each in roles.given]
    for name in roles.solutions:
        if name in roles.stubs:
            stub = flat.rewritten(roles.stubs[name].text)
        else:
            reached = re.findall(rf"\b{name}\.(\w+)", code)  # Such as a patched `random`.
            cut = Cut({*needed, *reached}, judged, set(re.findall(r"\w+", code)))
            stub = cut_module(str(draft.hidden[f"{name}.py"]), cut, given)
        is_blank = len(ast.parse(stub).body) <= bool(ast.get_docstring(ast.parse(stub)))
        draft.public[f"{name}.py"] = stub + _TO_WRITE * (is_blank and name not in roles.stubs)
    stubs = Solution({name: str(draft.public[f"{name}.py"]) for name in roles.solutions})
    stubs.homes |= {name: solution.homes[name] for name in judged & solution.homes.keys()}
    told: set[str] = set()
    for group in groups:
        draft.add(criterion := group.criterion)
        criterion.text = solution.described([n for n in criterion.judges if n not in told], stubs)
        criterion.text = criterion.text or f"More about `{criterion.judges[0]}`, from above."
        statements = [s for tree in (*helpers, outlines[criterion.suite].tree) for s in tree.body]
        is_first = told.isdisjoint(criterion.judges)
        example = public_examples.from_docstrings(criterion.judges * is_first, stubs)
        criterion.example = example or public_examples.from_tests(
            group.tests, statements, stubs, given
        )
        told.update(criterion.judges)
    solution.link(draft.criteria)
