def search(x, seq):
    """The first position in the sorted seq at which x could be inserted."""
    raise NotImplementedError


def remove_repeats(lst):
    """A new list with the first occurrence of each item, in order."""
    raise NotImplementedError


def sort_by_age(people):
    """The (name, age) pairs, oldest first."""
    raise NotImplementedError


def top_k(lst, k):
    """The k largest numbers, largest first."""
    raise NotImplementedError


def count_words(text):
    """How often each word occurs, whatever its letter case."""
    raise NotImplementedError


def count_digits(n):
    """The number of digits of a whole number that is not negative."""
    raise NotImplementedError
