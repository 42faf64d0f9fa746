"""Task 2D: two ways to count aces."""

from folds import max_of, min_of
from hand_value import determine_hand_value

optimistic_f = determine_hand_value(max_of)
pessimistic_f = determine_hand_value(min_of)
