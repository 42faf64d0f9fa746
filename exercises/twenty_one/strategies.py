"""Task 2D: two ways to count aces.

Replace each `...` with a function that `determine_hand_value` makes for you.
You need no `def` and no `lambda` here.

>>> optimistic_f([11, 11, 4])
26
>>> pessimistic_f([11, 11, 4])
6
"""

from folds import max_of, min_of
from hand_value import determine_hand_value

# Every card counts with its largest value.
optimistic_f = ...

# Every card counts with its smallest value.
pessimistic_f = ...
