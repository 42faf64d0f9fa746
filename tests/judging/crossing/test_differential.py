"""On generated suites and submissions, each verdict is that of plain pytest, run afresh."""

from random import Random

import pytest

from tests.judging.crossing import oracle
from tests.judging.crossing.reach_cases import LISTED, ORDINARY
from tests.judging.crossing.state_cases import ANY_STATE, GIVEN, HELPER, HELPERS, RESTORED

# The lines of the rubric, the known cases, and the suites' helpers. One suite that is not within
# the closed list takes the others with it, so the default choice is tried on either side.
MODES = {
    "chosen apart": ("", RESTORED | LISTED, HELPER),
    "chosen together": ("", ANY_STATE | ORDINARY, HELPERS),
    "demanded together": ('runs = "together"', RESTORED | LISTED, HELPER),
}

# A function of the student's is a few of these steps, and then one of the endings.
STEPS = [
    "rows.append(rows[0])",
    "rows.append(list(rows[0]))",
    "rows.reverse()",
    "rows[0].append(len(rows))",
    "rows[-1].clear()",
    "rows = list(rows)",
    "rows = copy.deepcopy(rows)",
    "KEPT.append(rows[0])",
    "for each in KEPT: each.append(0)",
    "table[len(table)] = rows[-1]",
    "table.clear()",
    "tell(rows[0])",
]
ENDINGS = ["return rows", "return rows[0]", "return [rows[0]] * 2", "return KEPT", "return table"]
ENDINGS += ["return {'all': (rows, table)}", "return iter(rows)", "raise KeyError(len(rows))"]
# What a test may look at, after each call.
OBSERVATIONS = ["repr(ROWS)", "repr(TABLE)", "repr(result)", "repr(last)", "repr(told)"]
ONLY_TOGETHER = [
    "result is ROWS",
    "result is last",
    "ROWS[0] is ROWS[-1]",
    "[any(row is each for each in TABLE.values()) for row in ROWS]",
    "[row is ROWS[0] for row in told]",
]
OBSERVER = """
ROWS, TABLE, told = {rows}, {{}}, []
def observe(function):
    seen = last = []
    for _ in range(3):
        try:
            result = function(ROWS, table=TABLE, tell=told.append)
        except KeyError as error:
            result = error.args
        if not isinstance(result, list | dict | tuple):
            result = list(result)
        seen.append([{observations}])
        last = result
        ROWS[0].append(9)
    return repr(seen)
"""


def function_of(name, steps):
    body = "".join(f"    {step}\n" for step in steps)
    return f"import copy\nKEPT = []\ndef {name}(rows, *, table, tell):\n{body}"


def generated_case(random, name, observations):
    """The wrong code differs in one step, which the test may or may not be able to see."""
    steps = [*random.choices(STEPS, k=3), random.choice(ENDINGS)]
    rows = random.choice(["[[1], [2]]", "[[1]] * 2", "[[], [(1, 2)], [{'a': 0.5}]]"])
    observer = OBSERVER.format(rows=rows, observations=", ".join(random.sample(observations, 3)))
    right, scope = function_of(f"do_{name}", steps), {}
    exec(right + observer, scope)
    expected = scope["observe"](scope[f"do_{name}"])
    test = f"def test_it():\n    assert observe(do_{name}) == {expected!r}\n"
    slip = (random.choice(steps[:-1]), random.choice(STEPS))
    return oracle.Case(f"do_{name}", right, slip, f"from work import do_{name}\n{observer}{test}")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_each_verdict_is_plain_pytests_in_any_order_and_with_any_jobs(tmp_path, mode, seed):
    random = Random(seed)
    rubric, known, helpers = MODES[mode]
    cases = dict(random.sample(sorted(known.items()), len(known) if seed else 6))
    observations = OBSERVATIONS + ONLY_TOGETHER * ("together" in mode)
    cases |= {f"made_{n}": generated_case(random, f"made_{n}", observations) for n in range(25)}
    students = {
        f"student_{n}": oracle.files_of(cases, random.sample(sorted(cases), len(cases) // 2))
        for n in range(3 if seed else 2)
    }
    expected = {
        name: oracle.lost_by_plain_pytest(tmp_path / name, cases, files, GIVEN | helpers)
        for name, files in students.items()
    }
    assert all(0 < len(lost) < len(cases) for lost in expected.values())
    exercise = oracle.write_exercise(tmp_path / "kit", cases, rubric, helpers, GIVEN)
    for jobs, order in ((1, [*students]), (2 if seed else 1, [*reversed(students)])):
        ordered = {name: students[name] for name in order}
        results, warnings = oracle.graded(exercise, ordered, jobs, way=mode.split()[1])
        lost = {name: {c for c in cases if not results[name][c].earned} for name in students}
        assert lost == expected, warnings
