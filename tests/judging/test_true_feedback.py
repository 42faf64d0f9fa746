"""What a lost star shows can be typed, and the marked line is the one that caused it."""

import ast
import json
import random
import re
import subprocess
import sys
from itertools import combinations

import pytest

from autograder.exercise.mistakes import read_mistakes, read_reference
from tests.folders import write_files
from tests.judging.stars.test_cases import FILES, files_of
from tests.kit import KIT, changed, criterion, grade_all, reference

SHOWN = re.compile(
    r"(?s)(?:After (?P<steps>.*): )?(?P<call>[\w.]+\(.*\)) "
    r"(?:returned (?P<value>(?!a ).*?), expected .*|raised (?P<error>\w+Error)\b.*)"
)
# A student's prompt: it imports each file, runs the steps, and says what the call gave.
PROMPT = """
import collections, contextlib, glob, io, json, sys
names = {"deque": collections.deque}
steps, call, shown = json.loads(sys.argv[1])
with contextlib.redirect_stdout(io.StringIO()):
    for path in sorted(set(glob.glob("*.py")) - set(glob.glob("test*"))):
        with contextlib.suppress(Exception):  # Another file may be broken, or need a missing one.
            exec(f"from {path[:-3]} import *", names)
    exec(steps, names)
    try:
        gave = repr(value := eval(call, names))
        with contextlib.suppress(Exception):  # A dict may be in another order, a tuple be named.
            gave = shown if isinstance(value, dict | tuple) and value == eval(shown) else gave
    except Exception as error:
        gave = type(error).__name__
print(gave)
"""


def as_code(steps):
    """Steps stand between commas, so the shortest start that parses is the first."""
    lines, step = [], ""
    for part in steps.split(", "):
        step += part
        code = re.sub(r"(.*) (\d+) times$", r"for _ in range(\2): \1", step)
        try:
            ast.parse(code)
        except SyntaxError:
            step += ", "
        else:
            lines, step = [*lines, code], ""
    assert not step
    return "\n".join(lines)


def with_mistakes(exercise, *mistakes):
    files = read_reference(KIT.exercise(exercise))
    for mistake in mistakes:
        files = mistake.apply(files)
    return {file.path: file.text for file in files if file.path != "test_mine.py"}


@pytest.mark.slow
@pytest.mark.parametrize("exercise", ["twenty_one", "dealing", "classes"])
def test_typing_the_shown_calls_afresh_gives_the_shown_result(tmp_path, exercise):
    spec, kit = FILES[exercise], KIT.exercise(exercise)
    work = {each.diagnosis.id: with_mistakes(exercise, each) for each in read_mistakes(kit)}
    work |= {n: files_of(spec["base"], case) for n, case in spec["cases"].items() if case["lost"]}
    work.pop("strategy_told_by_its_name", None)  # Its call names a function of the hidden suite.
    typed = {}
    for name, grade in grade_all(work, exercise).items():
        write_files(tmp_path / name, work[name] | {file.path: file.text for file in kit.given})
        for result in grade.criteria:
            shown = SHOWN.fullmatch(result.message)
            # Plain Python does not skip stray statements, and has no stand-ins.
            is_plain = not (result.stand_ins or any("skipped" in n.message for n in grade.notes))
            if shown and is_plain and result.trace and not re.search(r"\.\.\.|<", result.message):
                request = json.dumps([as_code(shown["steps"] or ""), shown["call"], shown["value"]])
                command = [sys.executable, "-c", PROMPT, request]
                done = subprocess.run(command, cwd=tmp_path / name, capture_output=True, text=True)
                gave = done.stdout.strip() or done.stderr
                typed[f"{name}: {result.message}"] = gave, shown["value"] or shown["error"]
    faults = [f"{message}: {gave}" for message, (gave, shown) in typed.items() if gave != shown]
    assert not faults, "\n".join(faults)
    assert len(typed) > 15


@pytest.mark.slow
@pytest.mark.parametrize("exercise", ["twenty_one", "dealing", "classes"])
def test_no_error_loses_its_text_to_a_slip_in_an_earlier_task(exercise):
    kit = KIT.exercise(exercise)
    right, earlier = read_reference(kit), {c.id: kit.prerequisites(c) for c in kit.criteria}
    pairs = [
        (one, other)
        for pair in combinations(read_mistakes(kit), 2)
        for one, other in (pair, pair[::-1])
        if any(each.id in one.lost for star in other.lost for each in earlier[star])
        and other.applies_to(one.apply(right))
    ]
    alone = {b.diagnosis.id: with_mistakes(exercise, b) for _, b in pairs}
    crashing = {
        name
        for name, grade in grade_all(alone, exercise).items()
        if any(each.outcome == "crashed" for each in grade.criteria)
    }
    pairs = [pair for pair in pairs if pair[1].diagnosis.id in crashing]
    pairs = random.Random(22).sample(pairs, min(30, len(pairs)))
    work = {f"{a.diagnosis.id} {b.diagnosis.id}": with_mistakes(exercise, a, b) for a, b in pairs}
    results = [each for grade in grade_all(work, exercise).values() for each in grade.criteria]
    errors = [each.message for each in results if each.stand_ins and each.outcome == "crashed"]
    assert errors and [each for each in errors if not re.search(r"raised \w+: \S", each)] == []


def edited(exercise, module, *changes):
    text = reference(exercise)[f"{module}.py"]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return changed(exercise, **{module: text})


REMEMBERS = """from card_values import values
def determine_hand_value(strategy):
    points = []
    def add_up(hand):
        points.extend(strategy(values(card)) for card in hand)
        return sum(points)
    return add_up
"""
# The work, the star, and the words of the line that must be marked.
MARKED = {
    "replaces_the_list": (
        edited("classes", "blackjack_hand", ".append(card)", " = [card]"),
        "hand",
        "= [card]",
    ),
    "stores_another": (
        edited("classes", "team", "city = city", "city = name"),
        "team",
        "city = name",
    ),
    "getter_reads_another": (
        edited("classes", "team", "return self.city", "return self.name  # city"),
        "team",
        "# city",
    ),
    "counts_another": (
        edited("classes", "blackjack_hand", "return len(self.cards)", "return len(self.name)"),
        "hand",
        "len(self.name)",
    ),
    "counts_nothing": (
        edited("classes", "team", "self.wins += 1", "wins = 1"),
        "team_record",
        "def won_game",
    ),
    "prints_a_wrong_label": (edited("dealing", "dealing", '"Hand:"', '"Cards:"'), "main", "Cards:"),
    "prints_a_wrong_score": (
        edited("dealing", "dealing", "{low} {high}", "{high}"),
        "main",
        "{high}",
    ),
    "shuffles_to_none": (
        edited(
            "dealing",
            "dealing",
            '" ".join',
            '", ".join',
            "    shuffle_cards(deck)",
            "    deck = shuffle_cards(deck)",
        ),
        "main",
        "format_cards(deck)",
    ),
    "remembers": (changed(hand_value=REMEMBERS), "currying", "points.extend"),
    "raise_left": (
        edited(
            "twenty_one",
            "bust",
            "    return value",
            "    raise NotImplementedError\n    return value",
        ),
        "task2c",
        "raise Not",
    ),
    "sorts": (
        edited(
            "twenty_one",
            "folds",
            "    return reduce(max",
            "    numbers.sort()\n    return reduce(max",
        ),
        "task1",
        ".sort()",
    ),
}


@pytest.fixture(scope="module")
def grades():
    found = {}
    for exercise, stub in (("twenty_one", "bust"), ("dealing", "dealing"), ("classes", "team")):
        work = {name: files for name, (files, *_) in MARKED.items() if f"{stub}.py" in files}
        found |= grade_all(work, exercise, jobs=1)
    return found


@pytest.mark.parametrize("name", MARKED)
def test_the_marked_line_is_the_cause(grades, name):
    files, star, words = MARKED[name]
    result = criterion(grades[name], star)
    mark = result.findings[0]
    assert words in files[mark.file].split("\n")[mark.line - 1], (result.message, mark)
    assert (mark.file, mark.line) not in {(note.file, note.line) for note in grades[name].notes}


def test_an_earlier_call_that_the_failure_needs_is_shown(grades):
    result = criterion(grades["remembers"], "currying")
    assert (
        result.message
        == "After f = determine_hand_value(max), f([2]): f([3]) returned 5, expected 3"
    )
    assert result.trace[0].effect == "hand = [3], points = [2]"


def test_an_error_inside_a_stand_in_keeps_its_text_and_is_the_student_s(grades):
    result = criterion(grades["shuffles_to_none"], "main")
    assert "raised TypeError: 'NoneType' object is not iterable" in result.message
    assert "the grader's own `format_cards`" in result.message
    assert "None" in result.diagnosis.hint and "`shuffle_cards`" in result.diagnosis.hint


def test_code_below_a_leftover_raise_is_not_called_unwritten(grades):
    result = criterion(grades["raise_left"], "task2c")
    assert (result.outcome, result.diagnosis.id) == ("crashed", "raise_left")
