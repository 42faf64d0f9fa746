"""Tasks 1 and 2: vowels in words."""


def count_vowels(word: str) -> int:
    """Task 1: return the number of vowels, small or capital.

    >>> count_vowels("Apple")
    2
    """
    raise NotImplementedError


def most_vowels(words: list[str]) -> str:
    """Task 2: return the first of the words that have the most vowels.

    >>> most_vowels(["fig", "banana", "lime"])
    'banana'
    """
    raise NotImplementedError
