"""Task 2C: going over 21."""


def is_bust(value: int) -> bool:
    """Task 2C: return True if the value of a hand is above 21, and False if not.

    >>> is_bust(25)
    True
    >>> is_bust(21)
    False
    """
    raise NotImplementedError
