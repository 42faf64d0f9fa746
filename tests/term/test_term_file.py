"""A `term.toml` as people save it gives the clean result, or a message that names the cause."""

import re
from pathlib import Path

import pytest

from autograder.base.errors import UsageError
from autograder.term.term_file import is_secure, read_term_file, starter

CLEAN = """timezone = "Europe/Berlin"
penalty_per_day = 0.1
slip_days = 3

[extra_days]
"Inés Sample" = 2

[canvas]
url = "https://canvas.example.edu"
course = 1234

[[homework]]
exercise = "twenty_one"
submissions = "downloads/new.zip"
due = 2026-03-09T23:59:00
weight = 2

[[homework]]
exercise = "dealing"
canvas_assignment = 5501
penalty_per_day = 0.2
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "term.toml").write_bytes(text.encode(encoding))
        return read_term_file(tmp_path / "term.toml")

    return read


def test_the_top_holds_for_every_homework_that_does_not_say_otherwise(read, tmp_path):
    first, second = read(CLEAN).homeworks
    assert (first.rules.per_day, second.rules.per_day) == (0.1, 0.2)
    assert first.due.isoformat() == "2026-03-09T22:59:00+00:00"
    assert first.submissions == tmp_path / "downloads/new.zip"
    assert second.submissions == tmp_path / "canvas/dealing"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("timezone", "\ufefftimezone"),
        ('"downloads/new.zip"', r"'downloads\new.zip'"),
        ('"downloads/new.zip"', r'"downloads\\new.zip"'),
        ("2026-03-09T23:59:00", '"2026-03-09 23:59"'),
        ("2026-03-09T23:59:00", "2026-03-09 22:59:00Z"),
        ("example.edu", "Example.edu:443/courses/1234/"),
        ("1234", '"1234"'),
        ('"dealing"', '"dealing "'),
        ("slip_days = 3", "slip_days = 3.0"),
    ],
)
def test_another_way_to_write_it_gives_the_same(read, old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("slip_days", "slipdays", "did you mean `slip_days`"),
        ("weight = 2", "drop_lowest = 1", "`drop_lowest` of homework entry 1 belongs at the top"),
        ("course = 1234", "course = 1234\nmax_days = 1", "belongs at the top"),
        ("weight = 2", "[extensions]\nada = 2026-03-19T23:59:00", "write [homework.extensions]"),
        ("weight = 2", "extensions = { ada = 2026-03-01T23:59:00 }", "is before `due`"),
        ("weight = 2", 'weight = "2"', "without quotes"),
        ("weight = 2", "weight = -1", "must be a number from 0"),
        ("= 0.1", "= 10", "key `penalty_per_day` must be a number from 0 to 1, where 0.1"),
        ("slip_days = 3", "slip_days = 1.5", "must be a whole number"),
        ('"Inés Sample"', "ines.sample", "put the whole name in quotes"),
        ("T23:59:00", "", "a date with a time of day"),
        ('timezone = "Europe/Berlin"', "", "has no time zone"),
        ("downloads/new", r"downloads\new", "write / between folders"),
        ('"dealing"', "“dealing”", "curly quotes"),
        ('"dealing"', '"Dealing"', "did you mean `dealing`"),
        ('"dealing"', '"twenty_one"', "a second time"),
        ('submissions = "downloads/new.zip"', "", "or else `canvas_assignment`"),
        ('submissions = "downloads/new.zip"', "canvas_assignment = 5501", "an earlier homework"),
        ("course = 1234", 'course = "CS 101"', "the number at the end"),
        ("course = 1234", 'course = 1\ntoken = "s3cret"', "put it in the variable CANVAS_TOKEN"),
        ("https://", "http://", "must start with https://"),
        ("https://", "https://me:s3cret@", "must start with https://"),
        ("canvas.example.edu", "[broken", "must start with https://"),
        (CLEAN, "", "`homework` is missing"),
    ],
)
def test_a_slip_gets_a_message_that_names_it(read, old, new, message):
    with pytest.raises(UsageError, match=re.escape(message)) as error:
        read(CLEAN.replace(old, new))
    assert "s3cret" not in str(error.value)


def test_every_commented_line_of_the_starter_is_right(read):
    top, _, rest = starter(None).partition("# Each homework may also have:\n")
    own, _, homeworks = rest.partition("\n\n")
    top = re.sub(r'(?m)^# (?!kit)(?=[\w" ]+ = |\[)', "", top)
    own = re.sub(r"(?m)^#   (canvas_assignment.*)?", "", own)
    file = read(top + homeworks.replace("# due", "due") + own)
    assert (file.slip_days, file.canvas_course, file.homeworks[-1].weight) == (3, 1234, 2)


def test_the_examples_of_the_manual_are_right(read):
    def examples(page):
        text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
        return re.findall(r"```toml\n(.*?)```", text, re.DOTALL)

    assert read("".join(examples("term.md"))).homeworks[1].excused == ("Di Sample",)
    assert read("".join(examples("canvas.md"))).homeworks[0].assignment == 5501


def test_only_loopback_may_go_without_https():
    safe = [
        "https://canvas.example.edu/x",
        "http://127.0.0.1:8/",
        "http://[::1]",
        "http://localhost",
    ]
    unsafe = ["http://example.edu", "http://127.0.0.1.example.edu", "ftp://localhost", "https://"]
    assert [is_secure(each) for each in safe + unsafe] == [True] * 4 + [False] * 4
