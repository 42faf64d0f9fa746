"""Task 2A: from the text on a card to a number."""


def parse(card: str) -> int:
    """Task 2A: return the number that stands for a card.

    "2" to "10" give that number, "J", "Q" and "K" give 10, and "A" gives 11.

    >>> parse("7")
    7
    >>> parse("A")
    11
    """
    raise NotImplementedError


def parse_all(cards: list[str]) -> list[int]:
    """Task 2A: return a new list with the number of each card. Use `parse`.

    >>> parse_all(["K", "10", "A", "3"])
    [10, 10, 11, 3]
    """
    raise NotImplementedError
