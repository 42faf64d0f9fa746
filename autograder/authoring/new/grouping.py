"""Group a suite's tests into criteria: one for each test class, or else for each tested name."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from autograder.authoring.new.draft import DraftCriterion, title_for
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.stub_cutting import has_nothing_to_write, is_plain
from autograder.authoring.new.suite_outline import OutlinedTest, SuiteOutline
from autograder.base.phrases import listing
from autograder.exercise.model import loose
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import Definition, names_read

_NEVER_PASSES = {"skip", "xfail", "expectedFailure"}  # Such a test cannot be a star by itself.


@dataclass(frozen=True, slots=True)
class Group:
    criterion: DraftCriterion
    tests: Sequence[OutlinedTest]


def groups_of(outlines: Mapping[str, SuiteOutline], solution: Solution) -> list[Group]:
    return [g for suite, each in outlines.items() for g in _groups(suite, each.tests, solution)]


def group_of_one(suite: str, outline: SuiteOutline, test_id: str, solution: Solution) -> Group:
    test = outline.test_at(test_id)
    is_exact = isinstance(test.node, NamedFunction)
    judges = [_subject(test, solution)] if is_exact else sorted(test.uses - solution.given)
    judges = [*filter(None, judges)] or _all_task_names(solution)
    name = _as_id(test_id.rpartition("::")[2].removeprefix("test"))
    name = name if name[0].isalpha() else f"{_as_id(judges[0])}_{name}"
    entry = test_id if "::" in test_id else f"::{test_id}"
    criterion = DraftCriterion(name, listing(judges), suite, tests=[entry], judges=judges)
    criterion.uses = set(test.uses)
    return Group(criterion, [test])


def judge_all_that_is_used(
    groups: Sequence[Group], outlines: Mapping[str, SuiteOutline], solution: Solution
) -> None:
    """Add each name that tests use but no criterion judges to the first criterion that uses it."""
    owned = {name for group in groups for name in group.criterion.judges}
    checked = {name for each in outlines.values() for name in each.checked}
    code = {name for name, node in solution.nodes.items() if isinstance(node, NamedFunction)}

    def is_task(name: str) -> bool:
        """Otherwise students get it finished: comparing with a blank `WIN` would prove nothing."""
        if isinstance(node := solution.nodes[name], ast.expr):
            return name in checked or not is_plain(node, code)
        return not has_nothing_to_write(node)

    for criterion in (group.criterion for group in groups):
        used = criterion.uses.union(*map(solution.bases_of, criterion.uses)) - owned
        extra = [name for name in solution.nodes if name in used - solution.given and is_task(name)]
        extra += sorted(name for name in used if name.endswith(".py"))
        criterion.judges += extra
        owned.update(extra)


def _groups(suite: str, tests: Sequence[OutlinedTest], solution: Solution) -> Iterator[Group]:
    subjects = {test: _subject(test, solution) for test in tests}
    classes = {_class_of(test) for test in tests if subjects[test]} - {""}
    by_class = classes if len(classes) > 1 else set()
    keys = {
        test: _class_of(test) if _class_of(test) in by_class else subjects[test] for test in tests
    }
    last = next(filter(None, keys.values()), "")
    members: dict[str, list[OutlinedTest]] = {}
    for test in tests:  # A test with no known subject joins the group of the one before it.
        members.setdefault(last := keys[test] or last, []).append(test)
    for key, own in members.items():
        judges = list(dict.fromkeys(filter(None, map(subjects.get, own))))
        judges = judges or _all_task_names(solution)
        name = _as_id(key if key not in judges and key else judges[0])
        title = listing(judges) if key in (*judges, "") else title_for(name)
        criterion = DraftCriterion(name, title, suite, judges=judges)
        criterion.uses = {name for test in own if subjects[test] for name in test.uses}
        criterion.is_partial = len(own) > 1 or any(map(_has_several_cases, own))
        if len(members) > 1:
            criterion.tests = list(dict.fromkeys(_entry(test, key, tests) for test in own))
        yield Group(criterion, own)


def _all_task_names(solution: Solution) -> list[str]:
    """All public names, for a test whose subject cannot be found."""
    public = [name for name in solution.nodes if not name.startswith("_")]
    code = [name for name in public if isinstance(solution.nodes[name], Definition)]
    tasks = [name for name in code or public if name not in solution.given]
    return tasks or [f"{next(iter(solution.trees))}.py"]


def _has_several_cases(test: OutlinedTest) -> bool:
    return isinstance(test.node, ast.ClassDef) or "parametrize" in names_read(test.node)


def _class_of(test: OutlinedTest) -> str:
    owner = test.owner or test.node
    return owner.name if isinstance(owner, ast.ClassDef) else ""


def _entry(test: OutlinedTest, key: str, everyone: Sequence[OutlinedTest]) -> str:
    """The shortest name for the test in the rubric's `tests`."""
    if key == _class_of(test):
        return key
    is_unique = sum(other.node.name == test.node.name for other in everyone) == 1
    return test.node.name if is_unique else test.id if test.owner else f"::{test.id}"


def _subject(test: OutlinedTest, solution: Solution) -> str:
    """What a test is about: the name in its own name, or else the one that needs the others."""
    order = [*solution.nodes, *sorted(test.uses)]

    def rank(name: str) -> tuple[object, ...]:
        node = solution.nodes.get(name)
        is_work = not (node and has_nothing_to_write(node))
        is_named = loose(name.strip("_")) in loose(test.id)
        needs = len(solution.reached_by(name) & test.uses)
        is_code = isinstance(node, Definition)
        return is_work, is_code, is_named * len(name), needs, order.index(name)

    marks = [*test.node.decorator_list, *(test.owner.decorator_list if test.owner else ())]
    if any(names_read(each) & _NEVER_PASSES for each in marks):
        return ""
    return max(test.uses - solution.given, key=rank, default="")


def _as_id(name: str) -> str:
    """`deposit_limits` for `TestDepositLimits`."""
    core = re.sub(r"^Tests?_?(?=[A-Z0-9_])|(?<=.)Test(s|Case)?$|\.py$", "", name)
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", core).lower().strip("_") or "task"
