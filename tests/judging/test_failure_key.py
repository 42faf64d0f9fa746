"""Submissions that fail in the same way share a key."""

from tests.judging.crossing.oracle import Case, graded, write_exercise
from tests.kit import changed, criterion, grade_all, reference


def test_a_shuffled_deck_does_not_part_equal_failures():
    deck = reference("classes")["deck.py"]
    wrong = deck.replace('" ".join', '"-".join')
    assert wrong != deck
    work = dict.fromkeys(("ada", "bob"), changed("classes", deck=wrong))
    grades = grade_all(work, "classes", jobs=1)
    (key,) = {criterion(grade, "deck").failure_key for grade in grades.values()}
    assert key


def test_an_address_does_not_part_equal_failures(tmp_path):
    suite = "from work import apply\ndef test(): assert apply(lambda: 1) == 1"
    case = Case("apply", "def apply(f):\n    return f()\n", ("f()", "print(object())"), suite)
    exercise = write_exercise(tmp_path, {"one": case})
    runs = [graded(exercise, {"ada": {"one.py": case.wrong}})[0] for _ in range(2)]
    (key,) = {each["ada"]["one"].failure_key for each in runs}
    assert key and "0x" not in runs[0]["ada"]["one"].message
