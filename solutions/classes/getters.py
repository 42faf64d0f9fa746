"""Follow-through within a class: a right getter stands in for a broken one, on one object."""


def stand_in(instance, getter, value):
    """Make the object's own calls of a getter, such as `get_rank` or `getRank`, give `value`."""
    for spelling in (getter, "get" + getter.removeprefix("get_").capitalize()):
        setattr(instance, spelling, lambda: value)
