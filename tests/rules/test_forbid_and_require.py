from pathlib import Path

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import SourceFile, Submission
from autograder.delivery.selfcheck.checking import check_work
from autograder.exercise.constructs import Construct
from autograder.exercise.kit import Kit
from autograder.exercise.model import Criterion
from autograder.exercise.rubric import read_exercise
from autograder.exercise.tables import TomlTable
from autograder.judging.pool import Pool
from autograder.rules.forbid_and_require import forbidden, missing
from autograder.source.handed_out import Handout
from autograder.source.program import Program
from tests.kit import KIT, changed, copy_of_kit, criterion, grade_all, lost, reference

CASES = TomlTable.read(Path(__file__).with_name("forbid_and_require.toml")).values
HANDOUTS = {name: Handout(KIT.exercise(name)) for name in ("twenty_one", "classes")}


def judged(rule, files, judges="sum_of", exercise="twenty_one"):
    sources = tuple(SourceFile(path, text) for path, text in files.items())
    rules = (Construct(*rule.split()),)
    program = Program(Submission("ada", "ada", sources), HANDOUTS[exercise])
    assert not any(parsed.broken for parsed in program.files)
    return program, Criterion("it", "It", judges=(judges,), forbid=rules, require=rules)


def lines(*arguments):
    return [finding.line for finding in forbidden(*judged(*arguments), ())]


@pytest.mark.parametrize("name", CASES)
def test_a_construct_is_found_exactly_where_it_is_reached(name):
    case = CASES[name]
    work = case["rule"], {"folds.py": case["code"], "helpers.py": case.get("other", "")}
    assert (lines(*work) or [0])[0] == case["line"]
    if name != "own_method":
        assert bool(missing(*judged(*work))) == (not case["line"])


def test_a_script_is_judged_with_its_main_guard_and_without_unused_functions():
    script = "def unused():\n  for x in y: pass\nif __name__ == '__main__':\n  while 1: pass"
    assert lines("loops", {"greet.py": script}, "greet.py") == [4]


def test_a_method_is_judged_apart_from_the_rest_of_its_class():
    deck = {
        "deck.py": "class Deck:\n"
        "  def __init__(self):\n    for x in y: pass\n"
        "  def getLength(self): return self.count()\n"
        "  def count(self):\n    for x in y: pass\n"
        "  def to_string(self): return self.top.to_string()",
        "card.py": "class Card:\n  def to_string(self): return 'A'",
    }
    assert lines("loops", deck, "Deck.get_length", "classes") == [6]
    assert lines("loops", deck, "Deck", "classes") == [3, 6]
    assert lines("recursion", deck, "Deck", "classes") == []


def kit_with(folder, **rules):
    rubric = copy_of_kit(folder, "twenty_one", "ruled") / "exercises/ruled/rubric.toml"
    text = rubric.read_text(encoding="utf-8")
    for name, rule in rules.items():
        text = text.replace(f'id = "{name}"\n', f'id = "{name}"\n{rule}\n')
    rubric.write_text(text, encoding="utf-8")
    return Kit.at(folder)


def test_rules_cost_their_own_star_in_the_grade_and_the_self_check(tmp_path):
    rule = 'forbid = ["call sorted"]'
    kit = kit_with(tmp_path, task2b=rule, task2c=rule, task2a='require = ["call parse"]')
    sorts = changed(card_values="def values(c):\n    return sorted({c, 1 if c == 11 else c})\n")
    grades = grade_all({"right": reference(), "sorts": sorts}, "ruled", 1, kit)
    assert (lost(grades["right"]), lost(grades["sorts"])) == (set(), {"task2b"})
    (result,) = (each for each in grades["sorts"].criteria if not each.earned)
    assert result.message == (
        "values uses `sorted`, which this task does not allow (card_values.py, line 2)"
    )
    handout = read_exercise(kit.exercise("ruled").folder, None)
    work = Submission("you", "you", tuple(SourceFile(*each) for each in sorts.items()))
    with Pool(handout, 1) as pool:
        progress = check_work(pool.grade_one, handout, work)
    assert progress.next_up.result.message == result.message


def test_text_that_is_run_as_code_is_a_question_unless_the_star_is_lost_anyway(tmp_path):
    kit = kit_with(tmp_path, task2b='forbid = ["call sorted"]')
    start = "def values(c):\n    both = {c, 1 if c == 11 else c}\n    "
    work = {
        "hides": "return eval('sorted(both)')",
        "by_alias": "run = exec; run('1'); return list(both)",
        "wrong": "return eval('[]')",
        "seen": "return sorted(eval('both'))",
        "typed": "return list(both) or eval(input())",
        "own": "eval = list; return eval(both)",
    }
    students = {name: changed(card_values=f"{start}{line}\n") for name, line in work.items()}
    results = {n: criterion(g, "task2b") for n, g in grade_all(students, "ruled", 1, kit).items()}
    assert [results[name].earned for name in work] == [None, None, False, False, True, True]
    assert "`eval` in card_values.py, line 3 runs code" in results["hides"].message
    solution = kit.exercise("ruled").solutions / "card_values.py"
    solution.write_text(f"{start}return eval('list(both)')\n", encoding="utf-8")
    assert "task2b" not in lost(grade_all({"ada": students["by_alias"]}, "ruled", 1, kit)["ada"])


def test_a_reference_that_breaks_a_rule_judges_nobody(tmp_path):
    kit = kit_with(tmp_path, task2b='require = ["recursion"]')
    grade = grade_all({"ada": reference()}, "ruled", 1, kit)["ada"]
    assert [each.id for each in grade.criteria if each.earned is None] == ["task2b"]
    assert "the reference breaks `forbid` or `require`" in grade.problem


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ('forbid = ["loop"]', "loops"),
        ('require = ["call"]', "call NAME"),
        ('forbid = ["loops"]\nrequire = ["loops"]', "which is also in `forbid`"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(tmp_path, rule, complaint):
    with pytest.raises(UsageError, match=complaint):
        kit_with(tmp_path, task1=rule).exercise("ruled")
