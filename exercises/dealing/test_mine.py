"""Task 7: your own tests, for at least three of your functions.

A test is a function whose name starts with `test_`. It calls one of your
functions and uses `assert` to say what must come back:

    def test_shouting_makes_capitals():
        assert shout("hey") == "HEY"
"""

from collections import deque

from card import Card, Face, Suit
from dealing import calc_score, draw, format_cards, gen_deck_of_cards, main, shuffle_cards
