"""Draft an exercise from a folder that holds a solution and its tests."""

import ast
import re
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from autograder.authoring.new import gradescope_suites, public_examples
from autograder.authoring.new.doctest_suites import flags_in
from autograder.authoring.new.draft import EXAMPLES, Draft, support_file
from autograder.authoring.new.flat_imports import FlatImports
from autograder.authoring.new.flat_paths import with_flat_paths
from autograder.authoring.new.folder_data import add_data_files
from autograder.authoring.new.folder_modules import Module
from autograder.authoring.new.folder_roles import Roles, roles_in
from autograder.authoring.new.grouping import Group, groups_of, judge_all_that_is_used
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.stub_cutting import StubPlan, cut_module
from autograder.authoring.new.suite_outline import OutlinedTest, SuiteOutline
from autograder.authoring.new.unknown_scoring import unknown_scoring
from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.exercise.pytest_settings import pytest_settings
from autograder.exercise.rubric import TAKEN_NAMES
from autograder.source.bindings import dotted_imports, names_read

_INSTRUCTIONS = (".docs/instructions.md", "instructions.md", "readme.md")
_HIDDEN = re.compile(r"(?i)hidden|secret|private")
_TITLE_OR_ANSWERS = re.compile(r"(?ims)\A\s*# [^\n]*|^#+ *(solutions?|answers|answer key):? *$.*")
_TO_WRITE = "# Write your code here.\n"
_PYTESTS_MARKS = {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings"}


def draft_from_folder(folder: Path, title: str) -> Draft:
    roles, draft = roles_in(folder), Draft(title, pytest_settings=pytest_settings(folder))
    _refuse_unusable_names(roles)
    modules = [*roles.solutions.values(), *roles.given, *roles.helpers, *roles.packages]
    folders = {part for each in modules for part in each.path.parts[:-1]}
    names = {*roles.solutions, *(each.name for each in (*roles.given, *roles.helpers))}
    in_folders = [name for name in roles.models if "." in name]
    flat = FlatImports(names | roles.models.keys() - {*in_folders}, folders, in_folders)
    reference = {name: flat.rewritten(each.text) for name, each in roles.solutions.items()}
    draft.stubs = [f"{name}.py" for name in reference]
    draft.given = [f"{each.name}.py" for each in roles.given]
    draft.hidden |= {f"{name}.py": text for name, text in reference.items()}
    draft.public |= {f"{each.name}.py": flat.rewritten(each.text) for each in roles.given}
    suites = _add_tests(draft, roles, flat, folder)
    add_data_files(draft, roles, folder)
    _add_criteria(draft, roles, suites, Solution(reference), folders, flat)
    draft.faults += unknown_scoring(roles, folder)
    known = {str(path).lower(): path for path in roles.others}
    if sheet := next((known[each] for each in _INSTRUCTIONS if each in known), None):
        text = decode((folder / sheet).read_bytes()).replace("\r\n", "\n")
        draft.introduction = _TITLE_OR_ANSWERS.sub("", text)
        draft.to_check.append(f"The task sheet starts with your {sheet}. May students see it all?")
    if any(re.search(r"\btestmod\(", each.text) for each in roles.suites):
        draft.to_check.append(
            "A test runs the examples in the student's own docstrings, which they could delete."
            " To grade by your examples, import the solution's file alone."
        )
    judged = {name for each in draft.criteria for name in each.judges}
    if empty := [n for n in draft.stubs if draft.public[n] == _TO_WRITE and n not in judged]:
        draft.to_check.append(f"Left empty for students, to hide any answer: {listing(empty)}.")
    if draft.given:
        draft.to_check.append(
            f"Students get {listing(draft.given)} with all the code. If that is part of the answer,"
            " move it to the solutions folder, and from `given` to `stubs` in rubric.toml."
        )
    return draft


def _refuse_unusable_names(roles: Roles) -> None:
    for name in (*roles.solutions, *(each.name for each in roles.given)):
        if name in TAKEN_NAMES or not name.isidentifier() or name.startswith("test_"):
            raise UsageError(
                f"Rename {name}.py, also where the tests import it: an exercise's module needs a"
                " plain name that Python, pytest and the grader do not use."
            )


def _add_tests(draft: Draft, roles: Roles, flat: FlatImports, folder: Path) -> dict[str, Module]:
    """Copy the tests and their helpers into the draft. Return the suites by their new names."""
    suites: dict[str, Module] = {}
    for each in roles.suites:
        stems = (each.name, "_".join(each.parts), f"{each.name}_hidden")
        names = (re.sub(r"\W", "_", stem) + ".py" for stem in stems)
        suites[next(n for n in names if n not in (*suites, *draft.hidden, EXAMPLES))] = each
    helpers = {f"{each.name}.py": each for each in (*roles.helpers, *roles.conftests)}
    work = [roles.stubs.get(n, m).path.with_name(f"{n}.py") for n, m in roles.solutions.items()]
    changed = []
    for name, each in (suites | helpers).items():
        text = flat.rewritten(with_flat_paths(each, folder, work), only_if_needed=True)
        is_same = text == decode_source(each.content)
        draft.hidden[name] = each.content if is_same else text
        changed += [name] * (not is_same)
        draft.marks |= set(re.findall(r"\bmark\.(\w+)", text)) - _PYTESTS_MARKS
    if len(roles.conftests) > 1:  # The one nearest to the tests comes last, and so wins.
        conftests = sorted(roles.conftests, key=lambda each: len(each.parts))
        parts = (flat.rewritten(with_flat_paths(each, folder, work)) for each in conftests)
        draft.hidden["conftest.py"] = "\n\n".join(parts)
    texts = [each.text for each in (suites | helpers).values()]
    texts += [each.text for each in roles.solutions.values()]
    draft.hidden |= {path: code for text in texts for path, code in flat.forwarders(text)}
    for package in roles.packages:
        if package.name not in roles.solutions:
            for path in _imported_as(package, texts):
                draft.hidden[f"{path}/__init__.py"] = flat.rewritten(package.text)
    for dotted, model in roles.models.items():
        path = PurePosixPath(*dotted.split("."))
        draft.hidden |= {f"{above}/__init__.py": "" for above in path.parents[:-1]}
        draft.hidden[f"{path}.py"] = model.content
        draft.to_check.append(f"The tests compare with {model.path}, which stays hidden.")
    if changed:
        draft.to_check.append(
            f"Imports or paths were rewritten in the kit's copy of {listing(changed)}, so that they"
            " lead to the student's files. An exercise has all its modules in one folder."
        )
    return suites


def _imported_as(package: Module, texts: Iterable[str]) -> set[PurePosixPath]:
    ways = {".".join(package.parts[start:]) for start in range(len(package.parts))}
    imported = {name for text in texts for name in dotted_imports(ast.parse(text))}
    used = (way for way in ways if any(f"{name}.".startswith(f"{way}.") for name in imported))
    return {PurePosixPath(*way.split(".")) for way in used}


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
    in_examples = {
        word for m in suites.values() for word in names_read(m.tree) if roles.has_doctests
    }
    # A helper such as `square = lambda x: x * x` that only the examples use is given to students.
    tools = {n for n in in_examples if isinstance(solution.nodes.get(n), ast.Lambda)}
    tools -= {name for each in solution.nodes for name in solution.reached_by(each)}
    solution.given |= tools
    groups = _groups(draft, roles, outlines, solution)
    judged = {name for group in groups for name in group.criterion.judges}
    needed = judged.union(in_examples, *(each.needed for each in outlines.values()))
    code = "\n".join(each.text for each in (*suites.values(), *roles.helpers, *roles.conftests))
    given = [each.name for each in roles.given]
    for name in roles.solutions:
        if name in roles.stubs:
            stub = flat.rewritten(roles.stubs[name].text)
        else:
            reached = re.findall(rf"\b{name}\.(\w+)", code)  # Such as a patched `random`.
            plan = StubPlan(
                {*needed, *reached}, judged, set(re.findall(r"\w+", code)), finished=tools
            )
            stub = cut_module(str(draft.hidden[f"{name}.py"]), plan, given)
        is_blank = len(ast.parse(stub).body) <= bool(ast.get_docstring(ast.parse(stub)))
        draft.public[f"{name}.py"] = stub + _TO_WRITE * (is_blank and name not in roles.stubs)
    stubs = Solution({name: str(draft.public[f"{name}.py"]) for name in roles.solutions})
    stubs.module_of |= {
        name: solution.module_of[name] for name in judged & solution.module_of.keys()
    }
    covered: set[str] = set()
    tasks: dict[str, str] = {}
    for group in groups:
        criterion = group.criterion
        is_new = criterion.task_title not in tasks
        if criterion.task_title:
            criterion.task = tasks.setdefault(criterion.task_title, str(len(tasks) + 1))
        draft.add(criterion)
        criterion.text = solution.described(
            [n for n in criterion.judges if n not in covered], stubs
        )
        if is_new and not criterion.text:
            criterion.text = f"More about `{criterion.judges[0]}`, from above."
        statements = [s for tree in (*helpers, outlines[criterion.suite].tree) for s in tree.body]
        names = criterion.judges * covered.isdisjoint(criterion.judges)
        if roles.has_doctests:
            criterion.example = public_examples.from_doctests(names, stubs, flags_in(roles.modules))
            draft.example_helpers = support_file("doctest_steps.py")
        else:
            # With a model answer, a test may need it.
            is_secret = roles.models or not any(map(solution.takes_input, criterion.judges))
            tests = [] if is_secret else _unhidden(group, suites[criterion.suite])
            example = public_examples.from_docstrings(names, stubs)
            criterion.example = example or public_examples.from_tests(
                tests, statements, stubs, given
            )
        covered.update(criterion.judges)
    solution.link(draft.criteria)


def _unhidden(group: Group, suite: Module) -> list[OutlinedTest]:
    """The tests that are not called hidden by their file, their name, a mark or a comment."""
    texts = {
        each: ast.unparse(ast.Tuple(each.node.decorator_list)) + each.id for each in group.tests
    }
    around = " ".join([str(suite.path), *re.findall("#.*", suite.text)])
    return [test for test, text in texts.items() if not _HIDDEN.search(f"{around} {text}")]


def _groups(
    draft: Draft, roles: Roles, outlines: dict[str, SuiteOutline], solution: Solution
) -> list[Group]:
    groups = []
    if any("gradescope_utils" in each.text for each in (*roles.suites, *roles.helpers)):
        gradescope_suites.add_stand_ins(draft)
        groups = gradescope_suites.weighted_groups(draft, outlines, solution, roles.modules)
    if not (groups := groups or groups_of(outlines, solution)):
        raise UsageError(f"pytest would find no test in {listing(outlines)}.")
    judge_all_that_is_used(groups, outlines, solution)
    return groups
