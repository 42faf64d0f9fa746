"""Suites written for gradescope_utils: each test is a criterion, with its points."""

import json
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.authoring.new.draft import Draft, support_file, title_for
from autograder.authoring.new.folder_modules import Module
from autograder.authoring.new.grouping import Group, group_of_one
from autograder.authoring.new.kit_folders import write_files
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.suite_outline import SuiteOutline
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.execution.interpreter import start_python
from autograder.execution.processes import START_SECONDS, wait_unless
from autograder.exercise.model import MOST_POINTS, VISIBILITIES

_PACKAGE = "gradescope_utils/autograder_utils"
_ITS_FOLDERS = re.compile(r"/autograder/(submission|source)(/tests\b)?")
# A suite may import the runner for its `__main__` block.
_RUNNER = "from unittest import TextTestRunner as JSONTestRunner\n"


def add_stand_ins(draft: Draft) -> None:
    """Make the suites run without gradescope_utils, and without Gradescope's folders."""
    for name, content in draft.hidden.items():
        text = content.decode(errors="replace") if isinstance(content, bytes) else content
        if name.endswith(".py") and _ITS_FOLDERS.search(text):
            draft.hidden[name] = _ITS_FOLDERS.sub(".", text)
            draft.to_check.append(
                f"In {name}, /autograder/ paths now lead to the student's folder."
            )
    draft.hidden |= {
        f"{_PACKAGE}/{name}": support_file(name) for name in ("decorators.py", "files.py")
    }
    draft.hidden |= {"gradescope_utils/__init__.py": "", f"{_PACKAGE}/__init__.py": ""}
    draft.hidden[f"{_PACKAGE}/json_test_runner.py"] = _RUNNER


def weighted_groups(
    draft: Draft,
    outlines: Mapping[str, SuiteOutline],
    solution: Solution,
    modules: Sequence[Module],
) -> list[Group]:
    """One group for each test, or none if no test has a weight. `modules` set the visibility."""
    tests = _listed_tests(draft, [*outlines])
    if all(each["weight"] is None for each in tests):
        return []
    if all(each["number"] for each in tests):
        tests.sort(key=lambda each: [part.zfill(9) for part in each["number"].split(".")])
    runner = r"JSONTestRunner\([^)]*\bvisibility\s*=\s*['\"](\w+)"
    usual = [*re.findall(runner, "\n".join(each.text for each in modules)), "visible"][0]
    groups: list[Group] = []
    for test in tests:
        group = group_of_one(test["suite"], outlines[test["suite"]], test["id"], solution)
        if test["is_skipped"]:
            continue
        criterion, points = group.criterion, test["weight"] or 0
        criterion.visibility = test["visibility"] or usual
        if not (type(points) in (int, float) and 0 <= points <= MOST_POINTS):
            raise UsageError(f"{test['id']} has the weight {points!r}: it must be 0 or more.")
        if criterion.visibility not in VISIBILITIES:
            raise UsageError(f"{test['id']} has the unknown visibility {criterion.visibility!r}.")
        criterion.points, criterion.is_partial = points, test["is_partial"]
        criterion.task_title = criterion.title
        if criterion.visibility == "visible":
            criterion.title = test["title"] or title_for(criterion.id)
        else:  # Students get the rubric, and a test's name or description may give it away.
            number = test["number"] or len(groups) + 1
            criterion.id = f"hidden_{number}"
            criterion.title = f"Hidden test {number} of {criterion.task_title}"
        groups.append(group if criterion.visibility == "visible" else Group(criterion, []))
    for test in (each for each in tests if each["is_skipped"]):  # Gradescope leaves them out.
        for group in [each for each in groups if each.criterion.suite == test["suite"]][:1]:
            group.criterion.tests.append(test["id"])
    for suite in outlines.keys() - {each.criterion.suite for each in groups}:
        draft.hidden[f"unused_{suite}"] = draft.hidden.pop(suite)
    if unscored := [each.criterion.id for each in groups if not each.criterion.points]:
        draft.to_check.append(f"As on Gradescope, {listing(unscored)} will give no points.")
    if any("@leaderboard" in each.text for each in modules):
        draft.to_check.append("Tests with @leaderboard are left out, as they give no points.")
    return groups


def _listed_tests(draft: Draft, suites: Sequence[str]) -> list[dict[str, Any]]:
    """Have pytest collect the suites, since their code may compute weights or create tests."""
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        write_files("", Path(scratch), {"": draft.public | draft.hidden})
        (order := Path(scratch, "order.json")).write_text(json.dumps(suites), encoding="utf-8")
        process = start_python("autograder.authoring.new.suite_lister", "main", Path(scratch))
        end = time.monotonic() + START_SECONDS
        wait_unless(process, lambda: "hangs" * (time.monotonic() > end), 1)
        answer = json.loads(order.read_text(encoding="utf-8"))
    if answer == suites:
        raise UsageError(f"Importing {listing(suites)} hangs, or ends the program.")
    if answer["errors"]:
        raise UsageError(f"The tests cannot be imported. {answer['errors'][0]}")
    tests: list[dict[str, Any]] = answer["tests"]
    return tests
