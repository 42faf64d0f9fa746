"""Who is who across homeworks."""

from autograder.base.records import Grade, Origin, Person
from autograder.term.students import TermClass


def work(name, key="", site="", **origin):
    unique = name.replace(" ", "_") + (key and f"-{key}")
    return Grade(unique, name, "", (), Origin(site, key, **origin))


def people(homeworks, listed=(), site="", table=None):
    found = TermClass(site, listed, dict(zip("abc", homeworks, strict=False)), table)
    return {each.id: "".join(sorted(each.work)) for each in found.students}, found


def test_spellings_of_one_name_are_one_student():
    homeworks = [[work("Inés Núñez")], [work("nunez_ines")], [work("núñezinés", "4101", "canvas")]]
    assert people(homeworks)[0] == {"núñezinés-4101": "abc"}


def test_canvas_keeps_a_student_through_a_new_name_and_namesakes_apart():
    first = [work("sampleada", "1", "canvas"), work("sampleada", "2", "canvas")]
    second = [work("marriedada", "1", "canvas"), work("sampleada", "3", "canvas")]
    assert people([first, second])[0] == {
        "sampleada-1": "ab",
        "sampleada-2": "a",
        "sampleada-3": "b",
    }


def test_the_numbers_of_moodle_mean_nothing_in_another_assignment():
    first = [work("Ada Sample", "1", "moodle"), work("Bob Sample", "2", "moodle")]
    second = [work("Bob Sample", "1", "moodle")]
    assert people([first, second])[0] == {"Ada_Sample-1": "a", "Bob_Sample-2": "ab"}


def test_namesakes_with_no_id_are_a_doubt_that_the_table_of_people_settles(tmp_path):
    first = [work("Ada Sample", "1", "moodle"), work("Ada Sample", "2", "moodle")]
    homeworks = [first, [work("Ada Sample", "9", "moodle")]]
    ids, found = people(homeworks)
    assert ids == {"Ada_Sample-1": "a", "Ada_Sample-2": "a"}
    assert [each.in_doubt for each in found.students] == [{"b"}, {"b"}]
    (table := tmp_path / "people.csv").write_text("submission,student\nAda_Sample-9,Ada_Sample-2\n")
    ids, found = people(homeworks, table=table)
    assert (ids, found.doubts) == ({"Ada_Sample-1": "a", "Ada_Sample-2": "ab"}, [])


def test_a_part_of_a_name_is_a_doubt_but_another_number_is_another_student(tmp_path):
    homeworks = [[work("Ada Sample"), work("Team 1")], [work("ada"), work("Team 1 2")]]
    ids, found = people(homeworks)
    assert ids == {"Ada_Sample": "a", "Team_1": "a", "Team_1_2": "b"}
    assert [match.id for _, match in found.doubts] == ["ada"]
    for student, expected in (("Ada Sample", "ab"), ("ada", "a")):
        (table := tmp_path / "people.csv").write_text(f"submission,student\nada,{student}\n")
        ids, found = people(homeworks, table=table)
        assert (ids["Ada_Sample"], found.doubts) == (expected, [])


def test_an_address_tells_namesakes_apart():
    one, other = (work("Ada Sample", k, "gradescope", email=f"{k}@example.edu") for k in "xy")
    assert people([[one, other], [other]])[0] == {"Ada_Sample-x": "a", "Ada_Sample-y": "ab"}


def test_the_work_of_a_group_counts_for_each_member(tmp_path):
    (table := tmp_path / "people.csv").write_text("group,members\notters,ada; Bob Sample; cy\n")
    ids, _ = people([[work("otters")], [work("ada"), work("Bob Sample")]], table=table)
    assert ids == {"ada": "ab", "Bob_Sample": "ab", "cy": "a"}


def test_two_submissions_for_one_row_are_a_doubt():
    listed = [Person(0, "Sample, Ada", "4101", "asample")]
    for second in (work("asample"), work("sampleada", "4101", "canvas")):
        _, found = people([[work("Ada Sample"), second]], listed, "canvas")
        assert found.students[0].in_doubt == {"a"}


def test_repositories_of_one_login_are_one_student():
    homeworks = [
        [work(f"{lab}-{login}") for login in ("ada", "b-o-b")] for lab in ("lab-1", "lab-2")
    ]
    assert people([*homeworks, [work("c-ada")]])[0] == {"lab-1-ada": "abc", "lab-1-b-o-b": "ab"}
    numbered = [[work("student-1")], [work("student-1"), work("student-2")]]
    assert people(numbered)[0] == {"student-1": "ab", "student-2": "b"}


def test_a_new_surname_is_a_doubt_unless_both_names_hand_in_together():
    old, new = work("Di Sample", "1", "moodle"), work("Di Married", "2", "moodle")
    assert [match.id for _, match in people([[old], [new]])[1].doubts] == ["Di_Married-2"]
    assert people([[old], [new], [old, new]])[0] == {"Di_Sample-1": "ac", "Di_Married-2": "bc"}
