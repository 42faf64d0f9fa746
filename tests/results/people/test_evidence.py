import pytest

from autograder.base.records import Origin, Person, Submission
from autograder.results.people.matching import match_all
from autograder.results.people.students import StudentFinder, UnclearName


def rows(site, people, *work):
    """For each submission, the rows that are certainly its own."""
    people = [Person(row, **fields) for row, fields in enumerate(people)]
    work = [Submission(f"id{at}", name, origin=origin) for at, (name, origin) in enumerate(work)]
    certain = {m.id: m.people for m in match_all(site, people, work, "dealing") if not m.problem}
    return [[person.row for person in certain.get(each.id, ())] for each in work]


@pytest.mark.parametrize(
    ("folder", "row"),
    [
        ("Lê Thị Hạ", "Lê Thị Hà"),
        ("Ann Abell", "Anna Bell"),
        ("team 1 2", "team 2 1"),
        ("team 1 2", "team 12"),
        ("♠", "♥"),
        ("", ""),
    ],
)
def test_names_that_are_only_alike_do_not_match(folder, row):
    assert rows("canvas", [{"name": row}], (folder, Origin())) == [[]]


@pytest.mark.parametrize(
    ("folder", "row"),
    [
        ("le thi ha", "Lê Thị Hà"),
        ("Inés Nunez", "Núñez, Inés"),
        ("Maryann Lee", "Lee, Mary Ann"),
        ("ПРИМЕР_АННА", "Анна Пример"),
        ("Анна Пример".encode().decode("cp437"), "Пример, Анна"),
        ("李明", "明 李"),
    ],
)
def test_a_name_matches_however_it_was_typed_or_unzipped(folder, row):
    assert rows("canvas", [{"name": row}], (folder, Origin())) == [[0]]


@pytest.mark.parametrize(
    ("folder", "row"),
    [("Выдры", "Борис Пример"), ("Bob Sample", "Ada Sample"), ("Анна Smith", "Борис Smith")],
)
def test_a_moodle_number_needs_its_name(folder, row):
    assert rows("moodle", [{"name": row, "key": "12"}], (folder, Origin("moodle", "12"))) == [[]]


def test_the_worksheet_of_another_assignment_swaps_no_grades():
    people = [{"name": "Ada Sample", "key": "1"}, {"name": "Ada Example", "key": "2"}]
    work = ("Ada Sample", Origin("moodle", "2")), ("Ada Example", Origin("moodle", "1"))
    assert rows("moodle", people, *work) == [[], []]


@pytest.mark.parametrize(
    ("folder", "group", "found"),
    [("AB", "A/B", [0]), ("A B", "A_B", [0]), ("Lab 1.1", "Lab 11", [])],
)
def test_a_groups_folder_may_have_lost_signs(folder, group, found):
    people = [{"name": "Ada Sample", "key": "12", "group": group}]
    assert rows("moodle", people, (folder, Origin("moodle", "12"))) == [found]


def test_a_number_says_nothing_in_another_namespace():
    people = [{"name": "Ada Sample", "key": "57", "login": "57"}]
    for site in ("gradescope", "brightspace", "moodle"):
        assert rows("canvas", people, ("Bob Sample", Origin(site, "57"))) == [[]]


def test_a_student_number_tells_namesakes_apart_unless_the_name_contradicts_it():
    names = ["Sam Sample", "Sam Sample", "Ada Sample"]
    people = [{"name": name, "student_number": f"N{at}"} for at, name in enumerate(names)]
    origin = Origin("brightspace", "9", student_number="N1")
    assert rows("brightspace", people, ("Sam Sample", origin)) == [[1]]
    assert rows("brightspace", people, ("Ada Sample", origin)) == [[]]


@pytest.mark.parametrize(
    ("folders", "found"),
    [
        (["dealing-ann"], [[0]]),
        (["dealing-mary-ann-main"], [[1]]),
        (["hw-3-ann", "hw-3-mary-ann", "hw-3-Bob_Sample"], [[0], [1], [2]]),
        (["dealing-rose-ann", "dealing-bob"], [[], [2]]),
        (["rose-ann"], [[]]),
        (["team-1", "team-2"], [[], []]),
    ],
)
def test_repositories_named_after_the_assignment_and_the_login(folders, found):
    people = [
        {"login": "ann", "key": "1"},
        {"login": "mary-ann", "student_number": "2"},
        {"login": "bob", "name": "Sample, Bob"},
    ]
    assert rows("canvas", people, *((name, Origin()) for name in folders)) == found


def test_a_typed_name_may_be_anything_that_the_gradebook_knows():
    ada = Person(5, "Sample, Ada", "4101", "asample", "S01", "ada@example.edu")
    students = StudentFinder(
        [Submission("x", "odd folder", people=(ada,)), Submission("y", "4101")]
    )
    for name in ("Ada Sample", "ASAMPLE", "s01", "ada@example.edu", "Odd_Folder"):
        assert students.find(name) == "x"
    with pytest.raises(UnclearName, match="could be x or y"):
        students.find("4101")
