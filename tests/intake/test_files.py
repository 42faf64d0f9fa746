"""Which of a student's files are graded, and under which names."""

import pytest

from autograder.delivery.handout.files import handout_files
from tests.intake.downloads import notebook, zipped
from tests.intake.samples import (
    FOLDS,
    OTHER_FOLDS,
    PARSING,
    PDF,
    SOLVED,
    STUBS,
    TWENTY_ONE,
    only,
    take,
    texts,
)


@pytest.fixture
def hand_in(tmp_path):
    return lambda files: only(take(tmp_path, files, take_as="single"))


@pytest.mark.parametrize(
    "name",
    [
        *("folds-1.py", "folds (2).py", "folds(1).py", "folds 2.py", "folds (1) (1).py"),
        *("Folds.PY", "folds.py.txt", "folds.py.py", "folds.txt", "folds", "folds.py (2).txt"),
        *("folds - Copy.py", "folds copy 2.py", "Copy of folds.py", "folds-Copy1.py"),
        "a/b/c/folds.py",
    ],
)
def test_a_name_is_restored(hand_in, name):
    assert texts(hand_in({name: FOLDS})) == {"folds.py": FOLDS}


def test_names_of_ones_own_are_kept_unless_an_import_says_otherwise(hand_in):
    files = {"task-1.py": FOLDS, "task-2.py": "import aid\n", "old_maid.py": "", "aid-1.py": ""}
    files |= {"CardValues.py": "", "play.py": "from CardValues import values\n"}
    assert set(texts(hand_in(files))) == set(files) - {"aid-1.py"} | {"aid.py"}


@pytest.mark.parametrize(
    ("graded", "other"),
    [
        ("folds (2).py", "folds.py"),
        ("folds (10).py", "folds (9).py"),
        ("folds.py", "folds_old.py"),
        ("folds.py", "folds - Copy.py"),
        ("folds.py", "backup/folds.py"),
        ("work (1)/folds.py", "work/folds.py"),
    ],
)
def test_the_latest_copy_is_graded_with_a_note(hand_in, graded, other):
    found = hand_in({graded: FOLDS, other: OTHER_FOLDS})
    assert texts(found) == {"folds.py": FOLDS}
    assert found.notes == (f"Graded {graded}, and not its other version {other}.",)


def test_a_stub_that_was_downloaded_again_hides_no_work(hand_in):
    assert texts(hand_in({"folds.py": FOLDS, "folds (1).py": STUBS["folds.py"]})) == {
        "folds.py": FOLDS
    }


@pytest.mark.parametrize(
    "files",
    [
        {"monday/folds.py": FOLDS, "friday/folds.py": OTHER_FOLDS},
        {"folds.py": FOLDS, "folds_final.py": OTHER_FOLDS},
        {
            "folds.py": FOLDS,
            "test_mine.py": "def test_a(): ...\n",
            "test_mine (1).py": STUBS["test_mine.py"],
        },
        {"work.py": FOLDS, "work-2.py": PARSING},
        {"folds.py": FOLDS, "folds (1).py": PARSING},
    ],
    ids=" ".join,
)
def test_files_that_may_not_be_copies_are_all_kept(hand_in, files):
    assert texts(hand_in(files)) == files


def test_an_editors_leavings_and_data_are_no_modules(hand_in):
    leavings = dict.fromkeys(["folds.py~", "#folds.py#", "folds.py:Zone.Identifier"], OTHER_FOLDS)
    assert list(texts(hand_in({"folds.py": FOLDS, "deck.txt": "AS 2S", **leavings}))) == [
        "folds.py"
    ]


def test_a_zip_beside_its_own_contents_adds_nothing(hand_in):
    found = hand_in({**SOLVED, "mine.zip": zipped(SOLVED)})
    assert (texts(found), found.notes) == (SOLVED, ())


@pytest.mark.parametrize("codec", ["utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same_text(hand_in, codec, line_end):
    text = f"# Inés – “folds”\n{FOLDS}"
    assert texts(hand_in({"folds.py": text.replace("\n", line_end).encode(codec)})) == {
        "folds.py": text
    }


def test_a_coding_line_is_believed(hand_in):
    text = f"# coding: shift_jis\nNAME = '表'\n{FOLDS}"
    assert texts(hand_in({"folds.py": text.encode("shift_jis")})) == {"folds.py": text}


def test_the_handouts_self_check_is_left_out(hand_in):
    rules = (TWENTY_ONE.folder / TWENTY_ONE.rules).read_text(encoding="utf-8")
    handout = handout_files(TWENTY_ONE)
    checker = {name: content for name, content in handout.items() if name.startswith("_checker")}
    released = '"""Self-check: run `python check.py`."""\nCHECKER = join(HERE, "_checker")\n'
    checks = {"check.py": b"# Mine\n" + handout["check.py"], "run.py": handout["check.py"]}
    checks |= {"check-1.py": released, "_checker 2/autograder/a.py": "", "given.py": rules}
    found = hand_in({"folds.py": FOLDS, TWENTY_ONE.rules: rules, **checker, **checks})
    assert list(texts(found)) == ["folds.py"]


@pytest.mark.parametrize("name", ["test_mine.py", "check.py"])
@pytest.mark.parametrize(
    "opening",
    [
        '"""Self-checks that I wrote."""',
        '"""Self-check: run these first."""',
        (TWENTY_ONE.folder / TWENTY_ONE.rules).read_text(encoding="utf-8"),
    ],
    ids=len,
)
def test_a_file_that_only_starts_like_the_self_check_is_kept(hand_in, name, opening):
    own = {"folds.py": FOLDS, name: f"{opening}\ndef test_a_checker_of_my_own(): ...\n"}
    assert texts(hand_in({**own, "_checker/self-check.dat": ""})) == own


def test_a_check_or_rules_module_of_ones_own_is_kept(hand_in):
    files = {"folds.py": FOLDS, "check.py": "LIMIT = 21\n", "rules.py": "ACE = 11\n"}
    assert texts(hand_in(files)) == files


def test_data_files_that_the_code_names_come_along_or_are_listed(hand_in):
    code = f"{FOLDS}open('data/ranks.json'), open('big.txt'), open('huge.txt'), open('suits.csv')\n"
    data = {"data/ranks.json": "{}", "suits-1.csv": "S", "other.txt": ""}
    data |= {"big.txt": "x" * 2**21, "huge.txt": "x" * (2**23 + 1)}
    found = hand_in({f"work/{name}": text for name, text in {"folds.py": code, **data}.items()})
    sizes = {each.path: len(each.content) for each in found.attachments}
    assert sizes == {"data/ranks.json": 2, "suits.csv": 1, "big.txt": 2**21}
    assert found.left_behind == ("huge.txt",)


@pytest.mark.parametrize(
    "opening",
    ['open(f"level{n}.txt")', "open(n + '.txt')", "open('level%d.txt' % n)", "os.listdir()"],
)
def test_a_data_file_whose_name_is_put_together_comes_along(hand_in, opening):
    found = hand_in({"folds.py": f"{FOLDS}{opening}\n", "level1.txt": "1", "essay.pdf": PDF})
    assert [each.path for each in found.attachments] == ["level1.txt"]


def compiled_from(size):
    return b"\xa7\r\r\n" + bytes(8) + size.to_bytes(4, "little")


def test_work_that_may_be_only_in_a_compiled_file_needs_attention(tmp_path):
    size, cached = len(STUBS["folds.py"].encode()), "__pycache__/folds.cpython-311.pyc"
    works = {
        "beside": {**STUBS, "folds.pyc": compiled_from(9)},
        "cached": {**STUBS, cached: compiled_from(size + 200)},
        "shorter": {**STUBS, cached: compiled_from(size - 20)},
        "only_ran_the_stub": {**STUBS, cached: compiled_from(size)},
        "has_the_source": {**SOLVED, "folds.pyc": compiled_from(9), cached: compiled_from(9999)},
    }
    found = {n: only(take(tmp_path / n, files, take_as="single")) for n, files in works.items()}
    assert {name for name in works if ".pyc. Ask for" in found[name].problem} == {
        "beside",
        "cached",
        "shorter",
    }
    assert not (found["only_ran_the_stub"].problem or found["has_the_source"].problem)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"essay.pdf": PDF}, "no Python file or notebook, only essay.pdf"),
        ({**STUBS, "answers.docx": b"PK"}, "the work may be in answers.docx"),
        ({"work.rar": b"Rar!\x1a\x07"}, "work.rar is a RAR archive"),
        ({"work.zip": b"7z\xbc\xaf\x27\x1c"}, "work.zip is a 7-Zip archive"),
        ({"work.zip": zipped(SOLVED)[:-40]}, "work.zip is damaged"),
        ({"work.zip": zipped({})}, "Nothing was handed in"),
        ({"work.ipynb": notebook(FOLDS)[:-9]}, "work.ipynb is a damaged notebook"),
        ({"work.ipynb": notebook(FOLDS).replace("code", "kode")}, "its cells cannot be found"),
        ({"work.ipynb": ""}, "it is empty"),
        ({"folds.py": PDF}, "folds.py is a PDF"),
        ({"folds.py": b"{\\rtf1\\ansi def}"}, "folds.py is rich text"),
        ({"folds.py": bytes(range(256))}, "folds.py is not a text file"),
        ({"folds.py": FOLDS, "rest.ipynb": "{"}, "rest.ipynb is a damaged notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_work_that_cannot_be_read_needs_attention(tmp_path, files, cause):
    work = {f"bob/{name}": content for name, content in files.items()}
    ada, bob = take(tmp_path, {"ada/folds.py": FOLDS, **work}).submissions
    assert cause in bob.problem
    assert (ada.problem, bob.files) == ("", ())


def test_a_damaged_file_beside_complete_work_is_only_a_note(hand_in):
    found = hand_in({**SOLVED, "scratch.ipynb": "{"})
    assert (found.problem, texts(found)) == ("", SOLVED)
    assert "scratch.ipynb is a damaged notebook" in found.notes[0]


def test_a_lone_unreadable_file_is_reported_though_it_tells_no_exercise(tmp_path):
    assert "RAR" in only(take(tmp_path, {"ada.rar": b"Rar!"}, "ada.rar")).problem


def test_a_folder_comes_before_the_zip_that_was_packed_from_it_earlier(tmp_path):
    files = {"folds.py": FOLDS, "twenty_one-handin.zip": zipped({"folds.py": OTHER_FOLDS})}
    assert texts(only(take(tmp_path, files))) == {"folds.py": FOLDS}
