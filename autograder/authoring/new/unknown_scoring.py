"""Find the points and tests in a folder that an import would lose."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.new.folder_modules import Module
from autograder.authoring.new.folder_roles import Roles
from autograder.authoring.new.suite_outline import has_tests, is_test
from autograder.exercise.stubs import NamedFunction

_SCORING = re.compile(r"(?i)weight|point|score|credit|grade|worth|^marks$|visib")
_SIGNS = {
    r"\bpost_processor\s*=": "changes the scores after the tests have run",
    r"__(score|weight)__\s*=[^=]": "sets a test's points by itself",
    r"\bsetattr\(.*__(score|weight)__": "sets a test's points by itself",
    r"record_property\(\s*['\"](points|score)": "records points with `record_property`",
    r"def pytest_(terminal_summary|sessionfinish)(?=[\s\S]*(?i:point|score))": "adds up a score",
    r"^test = \{(?=[\s\S]*['\"]suites['\"])": "is a test in the OK format",
    r"^def load_tests\b(?![\s\S]*Doc(Test|File)Suite)": "has a `load_tests`, which pytest ignores",
}
_CLASSROOM = ".github/classroom/autograding.json"


def unknown_scoring(roles: Roles, folder: Path) -> Iterator[str]:
    for module in roles.modules:
        for sign, meaning in _SIGNS.items():
            if found := re.search(sign, module.text, re.MULTILINE):
                line = module.text.count("\n", 0, found.start()) + 1
                yield f"{module.path}, line {line}, {meaning}."
    for module in (*roles.suites, *roles.helpers):
        yield from dict.fromkeys(_in_tests(module))
    used = [*roles.suites, *roles.helpers, *roles.solutions.values(), *roles.stubs.values()]
    for module in roles.modules:
        if has_tests(module.tree) and module.name not in (each.name for each in used):
            yield f"{module.path} holds tests, but is not named like test_x.py or x_test.py."
    if (folder / _CLASSROOM).is_file():
        yield f"{_CLASSROOM} gives points."


def _in_tests(module: Module) -> Iterator[str]:
    known = {
        alias.asname or alias.name
        for node in ast.walk(module.tree)
        if isinstance(node, ast.ImportFrom) and "gradescope_utils" in (node.module or "")
        for alias in node.names
    }
    for node in ast.walk(module.tree):
        if not isinstance(node, ast.ClassDef | NamedFunction):
            continue
        for decorator in node.decorator_list if "*" not in known else ():
            called = ast.unparse(getattr(decorator, "func", decorator))
            words = [called.rpartition(".")[2]]
            words += [each.arg or "" for each in getattr(decorator, "keywords", ())]
            is_known = called.partition(".")[0] in known or called.startswith("gradescope_utils")
            if any(map(_SCORING.search, words)) and not is_known:
                yield f"{module.path} scores its tests with `@{called}`."
        match node.body[-1]:
            case ast.Return(ast.Constant(None) | None):
                pass
            case ast.Return(value) if is_test(node) and not isinstance(value, ast.Call):
                yield f"{module.path}: {node.name} returns a result, which pytest ignores."
