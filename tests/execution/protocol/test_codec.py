"""Plain data crosses unchanged, and a broken version's value is wrong but of the same type."""

import io
from collections import deque

from hypothesis import given
from hypothesis import strategies as st

from autograder.execution.child.checks.broken_versions import OTHER_CONTENT, OTHER_SHAPE, wrong
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.wire import read_reply, write_reply

CODEC = Codec((), None, lambda value: {"handle": type(value).__name__}, lambda tag, name: name)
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


@given(
    SCALARS | st.lists(st.integers()) | st.tuples(st.integers(), st.text()),
    st.sampled_from([OTHER_CONTENT, OTHER_SHAPE]),
)
def test_a_broken_version_gives_another_value_of_the_same_type(value, way):
    assert wrong(value, way) != value
    assert type(wrong(value, way)) is type(value)
    assert wrong(value, way) or value is True
