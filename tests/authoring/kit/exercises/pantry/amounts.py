from units import GRAMS_IN


def to_grams(amount: str) -> float:
    """Task 1: return the amount in grams.

    >>> to_grams("2 oz")
    56.7
    """
    raise NotImplementedError


def print_heaviest(amounts: list[str]) -> None:
    """Task 4: print the grams of the heaviest amount."""
    raise NotImplementedError
