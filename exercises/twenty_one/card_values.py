"""Task 2B: what a card can be worth."""


def values(card: int) -> list[int]:
    """Task 2B: return a list of all that a parsed card can be worth, in any order.

    An ace (11) is worth 11 or 1. Every other card has one value.

    >>> values(7)
    [7]
    >>> sorted(values(11))
    [1, 11]
    """
    raise NotImplementedError
