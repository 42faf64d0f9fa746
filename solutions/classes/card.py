"""Task 2: one playing card."""

LEGAL_RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
LEGAL_SUITS = ["S", "D", "H", "C"]


class Card:
    """A playing card. Its rank and its suit are both strings."""

    def __init__(self, rank: str, suit: str) -> None:
        if rank not in LEGAL_RANKS or suit not in LEGAL_SUITS:
            raise ValueError(f"There is no card with rank {rank!r} and suit {suit!r}")
        self.rank = rank
        self.suit = suit

    def get_rank(self) -> str:
        return self.rank

    def get_suit(self) -> str:
        return self.suit

    def get_value(self) -> int:
        if self.rank == "A":
            return 1
        if self.rank in ("J", "Q", "K"):
            return 10
        return int(self.rank)

    def to_string(self) -> str:
        ranks = {"A": "Ace", "J": "Jack", "Q": "Queen", "K": "King"}
        suits = {"S": "Spades", "D": "Diamonds", "H": "Hearts", "C": "Clubs"}
        return f"{ranks.get(self.rank, self.rank)} of {suits[self.suit]}"

    def short_string(self) -> str:
        return self.rank + self.suit
