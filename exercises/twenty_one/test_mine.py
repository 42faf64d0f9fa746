"""Task 4: your own tests, for at least three of your functions.

A test is a function whose name starts with `test_`. It calls one of your
functions and uses `assert` to say what must come back:

    def test_shouting_makes_capitals():
        assert shout("hey") == "HEY"
"""

from best_hand import determine_best_hand_value
from bust import is_bust
from card_values import values
from folds import max_of, min_of, sum_of
from hand_value import determine_hand_value
from optimal import determine_optimal_hand_value
from parsing import parse, parse_all
from strategies import optimistic_f, pessimistic_f
