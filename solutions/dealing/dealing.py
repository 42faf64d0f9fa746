"""Make a deck, shuffle it, draw a hand and score it."""

import random
from collections import deque

from card import FACES, SUITS, Card, Face


def format_cards(cards: deque[Card]) -> str:
    return " ".join(str(card) for card in cards)


def gen_deck_of_cards() -> deque[Card]:
    return deque(Card(face, suit) for face in FACES for suit in SUITS)


def shuffle_cards(cards: deque[Card]) -> None:
    random.shuffle(cards)


def draw(num: int, deck: deque[Card]) -> deque[Card]:
    count = min(num, len(deck))
    return deque(deck.popleft() for _ in range(count))


def points(card: Card, ace: int) -> int:
    return ace if card.face == Face.ACE else min(card.face.value, 10)


def calc_score(hand: deque[Card]) -> tuple[int, int]:
    low = sum(points(card, ace=1) for card in hand)
    high = sum(points(card, ace=11) for card in hand)
    return low, high


def main() -> None:
    deck = gen_deck_of_cards()
    shuffle_cards(deck)
    print("Deck:", format_cards(deck))
    print()
    print("Drawing 3 cards...")
    hand = draw(3, deck)
    print("Deck:", format_cards(deck))
    print("Hand:", format_cards(hand))
    low, high = calc_score(hand)
    print(f"Score: {low}" if low == high else f"Possible Score: {low} {high}")


if __name__ == "__main__":
    main()
