"""Task 4: the cards that one player holds."""

from card import Card


class BlackjackHand:
    """A player's name and cards."""

    def __init__(self, name: str) -> None:
        """Task 4: remember the name, and start with no cards."""
        raise NotImplementedError

    def add_card(self, card: Card) -> None:
        """Task 4: add a card to this hand."""
        raise NotImplementedError

    def get_name(self) -> str:
        """Task 4: return the player's name."""
        raise NotImplementedError

    def get_length(self) -> int:
        """Task 4: return how many cards are in the hand."""
        raise NotImplementedError

    def get_score(self) -> int:
        """Task 4: return the sum of the cards' values. An ace is always 1.

        >>> hand = BlackjackHand("test1")
        >>> hand.add_card(Card("A", "S"))
        >>> hand.add_card(Card("K", "H"))
        >>> hand.get_score()
        11
        """
        raise NotImplementedError

    def to_string(self) -> str:
        """Task 4: return a heading, a line for each card, and the score.

        >>> hand = BlackjackHand("test1")
        >>> hand.add_card(Card("A", "S"))
        >>> hand.add_card(Card("A", "D"))
        >>> print(hand.to_string())
        test1's hand contains 2 cards
          Ace of Spades
          Ace of Diamonds
        Blackjack value: 2
        """
        raise NotImplementedError


# This runs when you type `python blackjack_hand.py`. Change it as you like.
if __name__ == "__main__":
    try:
        mine = BlackjackHand("Player")
        mine.add_card(Card("K", "S"))
        mine.add_card(Card("7", "D"))
        print(mine.to_string())
    except NotImplementedError:
        print("A method of BlackjackHand or Card is still to be written.")
        print("See Tasks 2 and 4 in README.md.")
