"""Tasks 1 and 2: vowels in words."""


def count_vowels(word: str) -> int:
    return sum(letter in "aeiouAEIOU" for letter in word)


def most_vowels(words: list[str]) -> str:
    return max(words, key=count_vowels)
