from dataclasses import replace

import pytest

from autograder.authoring.verify.sections import check_sections
from autograder.cli import main
from tests.authoring.kits import Draft
from tests.kit import KIT

MISTAKE = """
[[mistakes]]
id = "{}"
title = "A title"
hint = "A hint"
lost = [{}]
edit = [["words.py", "{}", "{}"]]
when = "{}"
"""
DECLARED = """
[[mutants]]
file = "words.py"
within = "most_vowels"
old = "return max( words, key = count_vowels )"
new = "{}"
reason = "A reason"
"""


@pytest.fixture
def draft(tmp_path):
    return Draft.started(tmp_path)


def failed_audit(draft, capsys):
    assert draft.run("verify", "words") == 1
    return capsys.readouterr().out


@pytest.mark.slow
def test_a_wrong_reference_ends_the_audit(draft, capsys):
    draft.replace("solutions/words.py", "aeiouAEIOU", "aeiouAEIO")
    report = failed_audit(draft, capsys)
    assert "FAIL  The reference earns every star" in report
    assert "count_vowels('U') returned 0, expected 1" in report
    assert "small changes" not in report


@pytest.mark.slow
def test_stubs_that_earn_a_star_and_mistakes_that_miss_their_mark(draft, capsys):
    answer = "return sum(map(word.lower().count, 'aeiou'))"
    draft.replace("exercises/words.py", "raise NotImplementedError", answer)
    for mistake in [
        ("outdated", "'vowels'", "no such text", "", "True"),
        ("harmless", "'vowels'", "aeiou", "uoiea", "True"),
        ("elsewhere", "'vowels'", "max(", "min(", "True"),
        ("shadowed", "'vowels'", "AEIOU", "", "True"),
        ("unrecognised", "'richest'", "max(", "min(", "1 / 0"),
    ]:
        draft.append("solutions/mistakes.toml", MISTAKE.format(*mistake))
    report = failed_audit(draft, capsys)
    assert "The stubs earn `vowels`." in report
    assert "`outdated` looks for text that is not in the reference" in report
    assert "`harmless` loses nothing, but key `lost` says `vowels`" in report
    assert "`elsewhere` loses `richest`, but key `lost` says `vowels`" in report
    assert "`shadowed` gets the hint of `misses_capitals` instead of its own" in report
    assert "`unrecognised` does not get its hint" in report
    assert "test_examples.py fails `richest` on `elsewhere`" in report


def test_survivors_stale_declarations_and_a_star_without_an_example(draft, capsys):
    draft.replace("solutions/test_words.py", "*string.ascii_letters", "*'Ab'")
    draft.replace("exercises/test_examples.py", '@pytest.mark.criterion("richest")', "")
    for new in ("return words", "return None"):
        draft.append("solutions/equivalent.toml", DECLARED.format(new))
    report = failed_audit(draft, capsys)
    assert 'It says "not checked" for `richest`' in report
    assert "Not caught: words.py, line 5: `return sum(" in report and "'aeiouAEIOUX'" in report
    assert "`return words` in words.py; the suites catch it" in report
    assert "`return None` in words.py; no such change is tried on the reference" in report
    assert report.endswith("words has 3 problems.\n")


@pytest.mark.parametrize("call", [["nothing"], [""], ["--jobs", "0"], ["--kit", "no/such/kit"]])
def test_a_wrong_call_exits_with_2(call, capsys):
    assert main(["verify", *call]) == 2
    assert capsys.readouterr().err.startswith("grade: ")


def test_building_on_the_same_class_is_pointed_out():
    exercise = KIT.exercise("classes")
    team, record, *others = exercise.criteria
    criteria = (team, replace(record, builds_on=("team",)), *others)
    assert not check_sections(exercise).remarks
    (remark,) = check_sections(replace(exercise, criteria=criteria)).remarks
    assert remark.startswith("`team_record` builds on `team` to no effect")
