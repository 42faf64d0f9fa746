"""Task 3: tests of one's own."""

from words import count_vowels, most_vowels


def test_y_is_no_vowel():
    assert count_vowels("yes") == 1


def test_a_short_word_can_win():
    assert most_vowels(["strength", "idea"]) == "idea"
