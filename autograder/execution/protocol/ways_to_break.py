"""The ways in which a function is broken, to see whether a student's test notices."""

# Two ways to be wrong, so that `total <= 21` and `len(deck) == 52` are both honest tests.
OTHER_CONTENT, OTHER_SHAPE = "content", "shape"
# For a function that returns nothing, and for a constructor that should refuse its arguments.
DO_NOTHING, NEVER_RAISE = "nothing", "silent"
# For a result of several items, so that a test of how they differ is honest too.
ALL_ALIKE = "alike"
# For a function that changes what it is given: it changes a copy, or loses an item on the way.
NO_EFFECT, LOSE_ITEM = "no effect", "lose"
# For a constructor, whose work can also be seen in the attributes.
OTHER_STATE = "state"
WAYS = (
    *(OTHER_CONTENT, OTHER_SHAPE, DO_NOTHING, NEVER_RAISE),
    *(NO_EFFECT, LOSE_ITEM, ALL_ALIKE, OTHER_STATE),
)
