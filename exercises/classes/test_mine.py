"""Task 5: your own tests, for at least three of your methods.

A test is a function whose name starts with `test_`. It makes an object, calls
a method, and uses `assert` to say what must come back:

    def test_a_lamp_shines_when_it_is_switched_on():
        lamp = Lamp()
        lamp.switch_on()
        assert lamp.get_brightness() == 100
"""

import pytest
from blackjack_hand import BlackjackHand
from card import Card
from deck import Deck
from team import Team
