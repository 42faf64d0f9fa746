"""Submissions that fail in the same way share a key."""

from tests.kit import changed, criterion, grade_all, reference


def test_a_shuffled_deck_does_not_part_equal_failures():
    deck = reference("classes")["deck.py"]
    wrong = deck.replace('" ".join', '"-".join')
    assert wrong != deck
    work = dict.fromkeys(("ada", "bob"), changed("classes", deck=wrong))
    grades = grade_all(work, "classes", jobs=1)
    (key,) = {criterion(grade, "deck").failure_key for grade in grades.values()}
    assert key
