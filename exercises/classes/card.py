"""Task 2: one playing card."""

LEGAL_RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
LEGAL_SUITS = ["S", "D", "H", "C"]


class Card:
    """A playing card. Its rank and its suit are both strings."""

    def __init__(self, rank: str, suit: str) -> None:
        """Task 2A: remember the rank and the suit.

        Raise ValueError unless the rank is in LEGAL_RANKS and the suit is in LEGAL_SUITS.
        """
        raise NotImplementedError

    def get_rank(self) -> str:
        """Task 2A: return the rank.

        >>> Card("10", "C").get_rank()
        '10'
        """
        raise NotImplementedError

    def get_suit(self) -> str:
        """Task 2A: return the suit.

        >>> Card("10", "C").get_suit()
        'C'
        """
        raise NotImplementedError

    def get_value(self) -> int:
        """Task 2A: return 1 for an ace, 10 for J, Q and K, and otherwise the card's number.

        >>> Card("7", "H").get_value()
        7
        """
        raise NotImplementedError

    def to_string(self) -> str:
        """Task 2B: return the card's full name.

        >>> Card("A", "D").to_string()
        'Ace of Diamonds'
        >>> Card("10", "C").to_string()
        '10 of Clubs'
        """
        raise NotImplementedError

    def short_string(self) -> str:
        """Task 2B: return the rank and then the suit, with nothing between them.

        >>> Card("10", "C").short_string()
        '10C'
        """
        raise NotImplementedError


# This runs when you type `python card.py`. Change it as you like.
if __name__ == "__main__":
    try:
        queen = Card("Q", "H")
        print("Rank:", queen.get_rank(), "Suit:", queen.get_suit(), "Value:", queen.get_value())
        print(queen.short_string(), "is the", queen.to_string())
    except NotImplementedError:
        print("A method of Card is still to be written. Task 2 in README.md says how.")
