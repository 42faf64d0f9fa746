"""Task 2A: from the text on a card to a number."""


def parse(card: str) -> int:
    if card == "A":
        return 11
    if card in ("J", "Q", "K"):
        return 10
    return int(card)


def parse_all(cards: list[str]) -> list[int]:
    return [parse(card) for card in cards]
