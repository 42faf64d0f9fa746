"""Task 4: the cards that one player holds."""

from card import Card


class BlackjackHand:
    """A player's name and cards."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.cards: list[Card] = []

    def add_card(self, card: Card) -> None:
        self.cards.append(card)

    def get_name(self) -> str:
        return self.name

    def get_length(self) -> int:
        return len(self.cards)

    def get_score(self) -> int:
        return sum(card.get_value() for card in self.cards)

    def to_string(self) -> str:
        heading = f"{self.name}'s hand contains {len(self.cards)} cards"
        lines = [f"  {card.to_string()}" for card in self.cards]
        return "\n".join([heading, *lines, f"Blackjack value: {self.get_score()}"])
