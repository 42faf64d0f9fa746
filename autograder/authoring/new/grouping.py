"""Make criteria of a suite's tests: one for each test class, or else for each tested name."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from autograder.authoring.new.cutting import is_plain, is_scaffolding
from autograder.authoring.new.draft import DraftCriterion, title_for
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.suite_outline import OutlinedTest, SuiteOutline
from autograder.base.phrases import listing
from autograder.exercise.model import loose
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import Definition, names_read

_NEVER_PASSES = {"skip", "xfail", "expectedFailure"}  # Such a test cannot carry a star alone.


@dataclass(frozen=True, slots=True)
class Group:
    criterion: DraftCriterion
    tests: Sequence[OutlinedTest]


def groups_of(outlines: Mapping[str, SuiteOutline], solution: Solution) -> list[Group]:
    groups = [g for suite, each in outlines.items() for g in _groups(suite, each.tests, solution)]
    owned = {name for group in groups for name in group.criterion.judges}
    checked = {name for each in outlines.values() for name in each.checked}
    code = {name for name, node in solution.nodes.items() if isinstance(node, NamedFunction)}

    def is_task(name: str) -> bool:
        """Else students get it: a test that compares with a blank `WIN` would prove nothing."""
        if isinstance(node := solution.nodes[name], ast.expr):
            return name in checked or not is_plain(node, code)
        return not is_scaffolding(node)

    for criterion in (group.criterion for group in groups):
        # A name that is only used on the way must be somebody's task too.
        used = criterion.uses.union(*map(solution.bases_of, criterion.uses)) - owned
        extra = [name for name in solution.nodes if name in used - solution.given and is_task(name)]
        criterion.judges += extra
        owned.update(extra)
    return groups


def _groups(suite: str, tests: Sequence[OutlinedTest], solution: Solution) -> Iterator[Group]:
    subjects = {test: _subject(test, solution) for test in tests}
    classes = {_class_of(test) for test in tests if subjects[test]} - {""}
    public = [name for name in solution.nodes if not name.startswith("_")]
    by_class = classes if len(classes) > 1 else set()
    keys = {
        test: _class_of(test) if _class_of(test) in by_class else subjects[test] for test in tests
    }
    last = next(filter(None, keys.values()), "")
    members: dict[str, list[OutlinedTest]] = {}
    for test in tests:  # One that uses nothing that can be seen goes with the one before it.
        members.setdefault(last := keys[test] or last, []).append(test)
    for key, own in members.items():
        judges = list(dict.fromkeys(filter(None, map(subjects.get, own))))
        judges = judges or public or [f"{next(iter(solution.trees))}.py"]
        name = _plain(key if key not in judges and key else judges[0])
        title = listing(judges) if key in (*judges, "") else title_for(name)
        criterion = DraftCriterion(name, title, suite, judges=judges)
        criterion.uses = {name for test in own if subjects[test] for name in test.uses}
        if len(members) > 1:
            criterion.tests = list(dict.fromkeys(_entry(test, key, tests) for test in own))
        yield Group(criterion, own)


def _class_of(test: OutlinedTest) -> str:
    owner = test.owner or test.node
    return owner.name if isinstance(owner, ast.ClassDef) else ""


def _entry(test: OutlinedTest, key: str, everyone: Sequence[OutlinedTest]) -> str:
    """The shortest that the rubric's `tests` can call it."""
    if key == _class_of(test):
        return key
    is_unique = sum(other.node.name == test.node.name for other in everyone) == 1
    return test.node.name if is_unique else test.id if test.owner else f"::{test.id}"


def _subject(test: OutlinedTest, solution: Solution) -> str:
    """What a test is about: the name in its own name, or else the one that needs the others."""
    order = [*solution.nodes, *sorted(test.uses)]

    def rank(name: str) -> tuple[object, ...]:
        node = solution.nodes.get(name)
        is_work = not (node and is_scaffolding(node))
        is_named = loose(name.strip("_")) in loose(test.id)
        needs = len(solution.reached_by(name) & test.uses)
        is_code = isinstance(node, Definition)
        return is_work, is_code, is_named * len(name), needs, order.index(name)

    marks = [*test.node.decorator_list, *(test.owner.decorator_list if test.owner else ())]
    if any(names_read(each) & _NEVER_PASSES for each in marks):
        return ""
    return max(test.uses - solution.given, key=rank, default="")


def _plain(name: str) -> str:
    """`deposit_limits` for `TestDepositLimits`."""
    core = re.sub(r"^Tests?_?(?=[A-Z0-9_])|(?<=.)Test(s|Case)?$|\.py$", "", name)
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", core).lower().strip("_") or "task"
