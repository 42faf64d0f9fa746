"""A few examples for each task. Your own tests go in test_mine.py."""

import pytest
from words import count_vowels, most_vowels


@pytest.mark.criterion("vowels")
def test_small_and_capital_vowels_count():
    assert count_vowels("quince") == 3
    assert count_vowels("Apricot") == 3


@pytest.mark.criterion("richest")
def test_the_first_word_with_the_most_vowels_wins():
    assert most_vowels(["cherry", "guava", "melon"]) == "guava"
    assert most_vowels(["mango", "peach"]) == "mango"
