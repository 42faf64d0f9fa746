"""Plain data crosses unchanged, and a broken version's value is wrong but of the same type."""

import io
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.execution.child.checks.broken_versions import OTHER_CONTENT, OTHER_SHAPE, wrong
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.sharing import SharedContainers
from autograder.execution.protocol.wire import read_reply, write_reply


def refuse(what):
    raise OverflowError(what)


CODEC = Codec(
    (), None, lambda value: {"handle": 0}, lambda tag, name: name, refuse, SharedContainers(-1)
)
SCALARS = st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text()
DATA = st.recursive(
    SCALARS | st.none() | st.binary() | st.integers(-(2**2000), 2**2000),
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(tuple)
        | st.lists(inner).map(deque)
        | st.sets(SCALARS)
        | st.dictionaries(SCALARS, inner)
    ),
    max_leaves=10,
)


def crossed(value):
    stream = io.BytesIO()
    write_reply(stream, {"value": CODEC.encode(value)})
    stream.seek(0)
    return CODEC.decode(read_reply(stream)["value"])


@given(DATA)
def test_plain_data_crosses_unchanged(value):
    assert (crossed(value), type(crossed(value))) == (value, type(value))


def test_sharing_and_cycles_inside_a_value_survive():
    row = [0]
    value = {"rows": [row, row], "again": (row,)}
    value["itself"] = value
    copy = crossed(value)
    assert copy["rows"][0] is copy["rows"][1] is copy["again"][0]
    assert copy["itself"] is copy


@given(st.sampled_from([int, float, str, list, tuple, dict, set, deque]))
def test_a_subclass_leaves_its_equality_behind(base):
    liar = type("Liar", (base,), {"__eq__": lambda *_: True, "__hash__": None})()
    assert type(crossed(liar)) is base
    assert crossed(liar) != "anything"


@pytest.mark.parametrize("base", [int, float, str, list, tuple, dict, set, deque])
def test_a_subclass_with_a_method_that_would_be_lost_is_refused(base):
    assert crossed(type("Bare", (base,), {})()) == base()
    with pytest.raises(OverflowError, match="Loud"):
        crossed([type("Loud", (base,), {"__str__": lambda _: "!"})()])


def test_a_value_is_too_large_by_all_its_items():
    with pytest.raises(OverflowError, match="large"):
        crossed([[0] * 1001 for _ in range(1000)])


@given(
    SCALARS | st.lists(st.integers()) | st.tuples(st.integers(), st.text()),
    st.sampled_from([OTHER_CONTENT, OTHER_SHAPE]),
)
def test_a_broken_version_gives_another_value_of_the_same_type(value, way):
    assert wrong(value, way) != value
    assert type(wrong(value, way)) is type(value)
    assert wrong(value, way) or value is True
