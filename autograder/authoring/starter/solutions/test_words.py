"""The hidden tests. A criterion stops at its first failure, so the smallest input comes first."""

import string

import pytest
from words import count_vowels, most_vowels

from autograder.testing import check_all, table

WORDS = ["", *string.ascii_letters, "aa", "tree", "rhythm", "Education"]
COUNTS = table(WORDS, lambda word: sum(map(word.lower().count, "aeiou")))


@pytest.mark.criterion("vowels")
def test_the_vowels_are_counted():
    check_all(count_vowels, COUNTS)  # One batch, and so quicker than a call for each.


@pytest.mark.criterion("richest")
@pytest.mark.parametrize(
    ("words", "best"),
    [
        (["sky"], "sky"),
        (["dry", "ox"], "ox"),
        (["cat", "dog"], "cat"),
        (["dog", "cat"], "dog"),
        (["stretch", "Audio", "tree"], "Audio"),
    ],
)
def test_the_first_word_with_the_most_vowels_wins(words, best):
    given = list(words)
    assert most_vowels(given) == best
    assert given == words, f"most_vowels({words}) changed its list"
