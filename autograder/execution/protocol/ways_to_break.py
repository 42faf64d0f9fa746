"""The ways in which a function is broken, to see whether a student's test notices."""

# Two kinds of wrong result, so that both `total <= 21` and `len(deck) == 52` count as real tests.
OTHER_CONTENT, OTHER_SHAPE = "content", "shape"
# For a function that returns nothing, and for a constructor that should refuse its arguments.
DO_NOTHING, NEVER_RAISE = "nothing", "silent"
# Make all items of the result the same, for a test that checks that they differ.
ALL_ALIKE = "alike"
# For a function that changes its argument: it changes a copy instead, or loses an item.
NO_EFFECT, LOSE_ITEM = "no effect", "lose"
# For a constructor: the new object's attributes get wrong values.
OTHER_STATE = "state"
WAYS = (
    *(OTHER_CONTENT, OTHER_SHAPE, DO_NOTHING, NEVER_RAISE),
    *(NO_EFFECT, LOSE_ITEM, ALL_ALIKE, OTHER_STATE),
)
