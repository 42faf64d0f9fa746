"""Turn a question's test cells into one cell, which gives the points of the tests that pass."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from autograder.base.errors import UsageError

_CONFIG = re.compile(r'(?is)\A(?:. *= *)?"+ *# *BEGIN *TEST *CONFIG.*?\n(.*?)\n"+ *# *END[^\n]*')
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]*)\))")
# NumPy 2 shows 3 as `np.int64(3)`. This makes it show `3`, so that both count as the same.
PLAIN_NUMBERS = '__import__("numpy").set_printoptions(legacy="1.25")'
_YES_OR_NO = re.compile(r"(np\.|math\.)?(isinstance|callable|all|any|isclose|allclose|array_equal)")
_PRINTING = """\
import contextlib, io
with contextlib.redirect_stdout(io.StringIO()) as printed:
    pass
assert printed.getvalue().rstrip() == {!r}"""
_ADDING_UP = """\
_earned, _failures = 0.0, []
for _share, _test in [
{}]:
    try:
        _test()
        _earned += _share
    except Exception as _error:
        _failures.append(_error)
if _failures:
    _failures[0].share = {}
    raise _failures[0]"""


@dataclass(frozen=True, slots=True)
class Case:
    body: Sequence[ast.stmt]
    inputs: Sequence[str]  # Variables passed in, so that assigning to them changes nothing.
    is_hidden: bool
    points: float | None

    def function(self, name: str) -> str:
        values = {each: f"globals().get({each!r})" for each in self.inputs} | {"env": "globals()"}
        inputs = ", ".join(f"{each}={values[each]}" for each in self.inputs)
        (function,) = ast.parse(f"def {name}({inputs}): pass").body
        assert isinstance(function, ast.FunctionDef)
        function.body = [*self.body] or function.body
        return ast.unparse(function)


def read_case(text: str, outputs: Sequence[Mapping[str, Any]], is_doctest: bool) -> Case:
    """In the OK format, the cell's stored output is what it must show. Else it is a function."""
    config = settings_in(found[1]) if (found := _CONFIG.match(text)) else {}
    is_hidden = config.get("hidden", bool(re.match(r"(?i)[ \t]*#.*\bhidden\b", text)))
    try:
        body = ast.parse(text[found.end() :] if found else text).body
    except SyntaxError as error:
        raise UsageError("is a test that is not valid Python") from error
    is_function = bool(body) and isinstance(body[0], ast.FunctionDef)
    if is_doctest and not (is_function and text.rstrip().endswith("# IGNORE")):
        names = [each for s in body for each in ast.walk(s) if isinstance(each, ast.Name)]
        bound = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        inputs = sorted(bound - {"env"})
        body = [*body[:-1], *_checked(body[-1], outputs)] if body else []
    elif body and isinstance(function := body[0], ast.FunctionDef) and len(body) <= 2:
        body, inputs = function.body, [each.arg for each in function.args.args]
    else:
        raise UsageError("is a test, so it must define one function and then call it")
    for node in (each for statement in body for each in ast.walk(statement)):
        if isinstance(node, ast.Assert) and not node.msg and config.get("failure_message"):
            node.msg = ast.Constant(str(config["failure_message"]))
    return Case(body, inputs, bool(is_hidden), config.get("points"))


def settings_in(text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise UsageError("has settings that are not valid YAML")
    return settings


def points_of(total: Any, cases: Sequence[Case]) -> list[float]:
    """By Otter's rules: cases without points share what is left of the question's."""
    own = [each.points for each in cases]
    if isinstance(total, dict):
        total = total.get("each", 1) * len(cases)
    elif isinstance(total, list) and len(total) == len(cases):
        own, total = total, None
    if not all(each is None or type(each) in (int, float) and each >= 0 for each in (total, *own)):
        raise UsageError("ends a question whose points are not understood")
    given = sum(filter(None, own))
    left = (0 if given else 1) if total is None else total - given
    if left < -1e-9:
        raise UsageError("ends a question that has fewer points than its tests")
    return [max(left, 0) / own.count(None) if each is None else each for each in own]


def graded_text(cases: Sequence[Case], points: Sequence[float], is_all_or_nothing: bool) -> str:
    """Every case runs, and the first failure says which share of the points is earned."""
    parts, shares = [], []
    for number, (case, own) in enumerate(zip(cases, points, strict=True), 1):
        code = case.function(f"_test_{number}")
        hidden = f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
        parts.append(hidden if case.is_hidden else code)
        shares.append(f"    ({own / (sum(points) or 1)!r}, _test_{number}),\n")
    earned = "0.0" if is_all_or_nothing else "min(_earned, 1.0)"
    return "\n\n".join([*parts, _ADDING_UP.format("".join(shares), earned)])


def public_text(cases: Sequence[Case]) -> str:
    return "\n\n".join(
        f"{case.function('_test')}\n\n_test()"
        if case.inputs or any(isinstance(n, ast.Return) for s in case.body for n in ast.walk(s))
        else "\n".join(map(ast.unparse, case.body))
        for case in cases
        if not case.is_hidden
    )


def _checked(last: ast.stmt, outputs: Sequence[Mapping[str, Any]]) -> list[ast.stmt]:
    printed = "".join("".join(each["text"]) for each in outputs if each.get("name") == "stdout")
    results = (each for each in outputs if each.get("output_type") == "execute_result")
    shown = "".join("".join(each["data"].get("text/plain", "")) for each in results)
    printed, shown = (_NUMPY_SCALAR.sub(r"\1\2", each) for each in (printed, shown))
    value = f"({ast.unparse(last)})"
    if printed:
        steps = ast.parse(_PRINTING.format((printed + shown).rstrip())).body
        assert isinstance(steps[1], ast.With)
        steps[1].body = ast.parse(f"print(repr({value}))").body if shown else [last]
        return steps
    if not isinstance(last, ast.Expr):
        return [last]
    is_comparison = isinstance(last.value, ast.Compare)
    if is_comparison and not shown:
        raise UsageError("is a test without a stored output: run the notebook, and save it")
    called = ast.unparse(last.value.func) if isinstance(last.value, ast.Call) else ""
    is_yes_or_no = is_comparison or _YES_OR_NO.fullmatch(called)
    checks = {"": "is None", "True": "" if is_yes_or_no else "== True", "False": "== False"}
    check = f"{value} {checks[shown]}" if shown in checks else f"repr({value}) == {shown!r}"
    return ast.parse(f"assert {check}").body
