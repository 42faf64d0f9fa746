"""A slip in a data file gets a message with the file and the key."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.errors import UsageError
from autograder.exercise.mistakes import read_mistakes
from tests.authoring.kits import Draft

RUBRIC, MISTAKES = "exercises/rubric.toml", "solutions/mistakes.toml"
TITLE, STUBS = 'title = "Pantry"', '"amounts.py", '
SLIPS = [
    (RUBRIC, TITLE, 'titel = "Pantry"', "`titel` is unknown (did you mean `title`?)"),
    (RUBRIC, TITLE, f"{TITLE}\nauthor = 'me'", "`author` is unknown (the keys here are format,"),
    (RUBRIC, TITLE, "", "`title` is missing"),
    (RUBRIC, TITLE, "title = ' '", "`title` is empty"),
    (RUBRIC, TITLE, "title = 7", "`title` must be text"),
    (RUBRIC, TITLE, "title = Pantry", "in `title = Pantry`"),
    (RUBRIC, TITLE, "title = “Pantry”", "in `title = “Pantry”`; its curly quotes"),
    (RUBRIC, TITLE, f"{TITLE}\ntitle = 'Again'", "in `title = 'Again'`"),
    (RUBRIC, TITLE, f"{TITLE}\nformat = 2\nnovelty = 1", "`format` must be 1"),
    (RUBRIC, TITLE, f"{TITLE}\nexamples = 'test_it.py'", "`examples` names test_it.py, which is m"),
    (RUBRIC, TITLE, f"{TITLE}\nrules = 'units.py'", "`rules` names units.py, which is already in"),
    (RUBRIC, STUBS, '"Amounts.py", ', "(did you mean `amounts.py`?)"),
    (RUBRIC, STUBS, '"amounts", ', "`stubs` names amounts, which is not a module's file name"),
    (RUBRIC, STUBS, '"../amounts.py", ', "`stubs` names ../amounts.py, which is not"),
    (RUBRIC, STUBS, '"random.py", ', "`stubs` names random.py, but Python"),
    (RUBRIC, STUBS, STUBS * 2, "`stubs` has `amounts.py` twice"),
    (RUBRIC, STUBS, "1, ", "`stubs` must be a list of strings"),
    (RUBRIC, '["units.py"]', '["pantry.py"]', "`given` names pantry.py, which is already in"),
    (RUBRIC, "take = ", "rules = 'r.py'\ntake = ", "`rules` of `spellings` belongs at the top"),
    (RUBRIC, "take = ", "taek = ", "`taek` of `spellings` is not the name of a"),
    (RUBRIC, '["use"]', '["use up"]', "`take` of `spellings` names `use up`"),
    (RUBRIC, "take = ", "to_grams = 'Pantry'\ntake = ", "`to_grams` of `spellings` names `Pantry`"),
    (RUBRIC, "[[criteria]]", "[[criterion]]", "`criterion` is unknown (did you mean `criteria`?)"),
    (RUBRIC, 'id = "stock"', "", "`id` of criteria entry 2 is missing"),
    (RUBRIC, 'id = "stock"', 'id = "grams"', "`id` of criteria entry `grams` is used twice"),
    (RUBRIC, 'id = "stock"', 'id = "a b"', "`id` of criteria entry `a b` must be one word"),
    (RUBRIC, 'task = "1"', "task = 1", "`task` of criteria entry `grams` must be text"),
    (RUBRIC, "builds_on", "build_on", "`build_on` of criteria entry `stock` is unknown (did you"),
    (RUBRIC, 'suite = "test_pantry.py"', "", "`suite` of criteria entry `stock` is missing"),
    (RUBRIC, "test_pantry.py", "", "`suite` of criteria entry `stock` is empty"),
    (RUBRIC, "test_pantry.py", "test_gone.py", "`suite` of criteria entry `stock` names test_gone"),
    (RUBRIC, "test_pantry.py", "test_mine.py", "`stock` names test_mine.py, which is a stub"),
    (RUBRIC, '["to_grams"]', "[]", "`judges` of criteria entry `grams` must name at least one"),
    (RUBRIC, "Pantry.add", "add", "`judges` of criteria entry `stock` names `add`, which no stub"),
    (RUBRIC, '["grams"]', '["gram"]', "`builds_on` of criteria entry `stock` names `gram`"),
    (RUBRIC, '["grams"]', '["has_tests"]', "`has_tests`, which is not a criterion with a suite"),
    (RUBRIC, '["grams"]', '["stock"]', "`builds_on` of criteria entry `stock` makes a cycle"),
    (RUBRIC, 'task = "1"', "builds_on = ['stock']", "makes a cycle: grams -> stock -> grams"),
    (RUBRIC, "bonus = true", "bonus = 'yes'", "`bonus` of criteria entry `heaviest` must be true"),
    (RUBRIC, 'check = "has_tests"', "check = 'tests'", "`check` of criteria entry `has_tests` mu"),
    (RUBRIC, "at_least = 2", "at_least = 0", "`at_least` of criteria entry `has_tests` must be 1"),
    (RUBRIC, "at_least = 2", "at_least = true", "must be a whole number"),
    (
        RUBRIC,
        "at_least = 2",
        "judges = ['Pantry']",
        "`judges` of criteria entry `has_tests` can be used only",
    ),
    (RUBRIC, 'task = "2"', "hint = 'One more'", "`hint` of criteria entry `stock` cannot be used"),
    (MISTAKES, "[[mistakes]]", "[[mistake]]", "`mistake` is unknown (did you mean `mistakes`?)"),
    (MISTAKES, "lost = ", "loses = ", "`loses` of mistakes entry `whole_numbers_only` is unknown"),
    (MISTAKES, '["stock"]', '["stok"]', "`lost` of mistakes entry `forgets_the_old_stock` names"),
    (MISTAKES, '["stock"]', "[]", "`lost` of mistakes entry `forgets_the_old_stock` must name"),
    (MISTAKES, ', "int(number)"', "", "`edit` of mistakes entry `whole_numbers_only` must be"),
    (MISTAKES, 'when = "False"', "when = false", "`when` of mistakes entry `no_return` must be t"),
    (MISTAKES, 'when = "False"', 'when = "a b"', "`when` of mistakes entry `no_return` is not a"),
    (MISTAKES, 'when = "False"', r'when = "\u0000"', "`no_return` is not a Python expression"),
    (MISTAKES, 'when = "False"', "", "`when` of mistakes entry `no_return` is missing"),
    (MISTAKES, '"no_return"', '"whole_numbers_only"', "`id` of mistakes entry `whole_numbers_o"),
]


@pytest.fixture
def draft(tmp_path):
    return Draft.pantry(tmp_path / "kit")


@pytest.fixture
def complaint(draft, tmp_path, capsys):
    """What `grade` and `grade verify` both say."""
    (tmp_path / "ada.py").write_text("def to_grams(amount): return 1")

    def of_both():
        assert draft.run("verify") == draft.run(tmp_path / "ada.py", "--out", tmp_path / "out") == 2
        from_verify, from_grade = capsys.readouterr().err.splitlines()
        assert from_verify == from_grade
        return from_grade

    return of_both


@pytest.mark.parametrize(("place", "old", "new", "words"), SLIPS, ids=[slip[3] for slip in SLIPS])
def test_a_slip_is_named_with_its_file_and_key(draft, complaint, place, old, new, words):
    draft.replace(place, old, new)
    message = complaint()
    assert str(draft.path(place).resolve()) in message
    assert words in message


@pytest.mark.parametrize("place", ["exercises/pantry.py", "solutions/pantry.py"])
def test_a_stub_and_its_reference_must_be_there_and_parse(draft, complaint, place):
    draft.write(place, "\ndef (")
    assert f"{draft.path(place).resolve()} has a syntax error on line 2" in complaint()
    draft.path(place).unlink()
    assert f"pantry.py, which is missing from {draft.path(place).resolve().parent}" in complaint()


def test_a_judged_name_must_be_in_one_stub_only(draft, complaint):
    draft.append("exercises/pantry.py", "def to_grams(amount): ...")
    assert "names `to_grams`, which more than one stub defines" in complaint()


def test_a_single_table_is_told_from_a_list_of_tables(draft, complaint):
    draft.write(RUBRIC, "title = 'T'\nstubs = 'pantry.py'\n[criteria]\nid = 'a'")
    assert "`criteria` must be written as [[criteria]] tables" in complaint()


@pytest.mark.parametrize("place", [RUBRIC, MISTAKES])
def test_a_file_in_another_encoding_is_named(draft, complaint, place):
    draft.path(place).write_bytes(draft.read(place).encode("utf-16"))
    assert f"{draft.path(place).name} is not UTF-8 text" in complaint()


def test_files_as_windows_saves_them_read_the_same(draft):
    before = draft.exercise, read_mistakes(draft.exercise)
    for place in (RUBRIC, MISTAKES, "exercises/pantry.py"):
        draft.path(place).write_bytes(draft.read(place).replace("\n", "\r\n").encode("utf-8-sig"))
    assert (draft.exercise, read_mistakes(draft.exercise)) == before


def test_a_single_hint_is_a_list_of_one(draft):
    assert draft.exercise.criterion("heaviest").hints == (
        "Compare the amounts in grams, not as text.",
    )


def test_any_value_for_any_key_is_read_or_refused_by_name(draft):
    values = ["1", "1.5", "true", "''", "'x'", "[]", "[1]", "[[]]", "['']", "{}", "[{}]", "{a=1}"]
    values += ["2020-01-01", '"\\u0000"', '["\\u0000.py"]', '"*"', '[["a", "b", "c"]]']
    texts = {place: draft.read(place).split("\n") for place in (RUBRIC, MISTAKES)}
    keyed = [(place, n) for place in texts for n, line in enumerate(texts[place]) if " = " in line]

    @given(st.sampled_from(keyed), st.sampled_from(values))
    def check(where, value):
        place, number = where
        lines = list(texts[place])
        lines[number] = f"{lines[number].partition(' = ')[0]} = {value}"
        draft.write(place, "\n".join(lines))
        try:
            read_mistakes(draft.exercise)
        except UsageError as error:
            assert ".toml: key `" in str(error)
        finally:
            draft.write(place, "\n".join(texts[place]))

    check()
