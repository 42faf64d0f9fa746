"""Blackjack against the dealer, played with your Card, Deck and BlackjackHand.

This file is finished. Once Tasks 2 to 4 are done, type `python blackjack.py`.
"""

from blackjack_hand import BlackjackHand
from deck import Deck

LIMIT = 21
DEALER_STANDS_AT = 17


def says_yes(question: str) -> bool:
    """Ask until the answer is yes or no."""
    while True:
        answer = input(f"{question} (y/n) ").strip().lower()
        if answer in ("y", "yes"):
            return True
        if answer in ("n", "no"):
            return False
        print("Please type y or n.")


def show(hand: BlackjackHand) -> None:
    print(f"\n{hand.to_string()}")


def verdict(player: int, dealer: int) -> str:
    """Say who has won, from the two scores."""
    if player > LIMIT:
        return "You are bust. The dealer wins."
    if dealer > LIMIT:
        return "The dealer is bust. You win!"
    if player == dealer:
        return "It is a tie."
    return "You win!" if player > dealer else "The dealer wins."


def play_round(deck: Deck) -> None:
    player = BlackjackHand("Player")
    dealer = BlackjackHand("Dealer")
    player.add_card(deck.deal_card())
    player.add_card(deck.deal_card())
    dealer.add_card(deck.deal_card())
    show(dealer)
    show(player)

    while player.get_score() < LIMIT and says_yes("Another card?"):
        player.add_card(deck.deal_card())
        show(player)

    if player.get_score() <= LIMIT:
        while dealer.get_score() < DEALER_STANDS_AT:
            dealer.add_card(deck.deal_card())
        show(dealer)

    print(f"\n{verdict(player.get_score(), dealer.get_score())}")


def main() -> None:
    print(f"Get closer to {LIMIT} than the dealer, without going over. An ace counts 1.")
    try:
        play_round(Deck())
        while says_yes("Play again?"):
            play_round(Deck())
    except NotImplementedError:
        print("The game needs Card, Deck and BlackjackHand. Finish Tasks 2 to 4 first.")
        return
    except (EOFError, KeyboardInterrupt):
        print()  # Ctrl-C or Ctrl-D left the cursor behind the question.
    print("Thanks for playing.")


if __name__ == "__main__":
    main()
