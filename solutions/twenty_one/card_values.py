"""Task 2B: what a card can be worth."""


def values(card: int) -> list[int]:
    return [11, 1] if card == 11 else [card]
