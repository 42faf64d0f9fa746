"""Random functions, judged by how they were built and by what they do when run."""

import random
from itertools import count
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from autograder.rules.reassignment import rebinding
from tests.rules.reassignment.checking import lines

NAMES = "abc"
SHAPES = [
    ["if flip():"],
    ["if flip():", "elif flip():", "else:"],
    ["for _ in rounds():"],
    ["for _ in rounds():", "else:"],
    ["try:", "except KeyError:"],
    ["try:", "except KeyError:", "finally:"],
]
seeds = st.integers(0, 2**32)


def function(body):
    return "def f():\n" + "".join(f" {line}\n" for line in body)


def scoped(rng, visible=frozenset(), depth=0):
    """A block of `val`s: it binds first, shadows nothing, and reads only what is in scope."""
    own = [name for name in NAMES if name not in visible and rng.random() < 0.4]
    body = ["pass"]
    for name in own:
        body += rng.choice([[f"{name} = 0"], [f"if flip(): {name} = 1", f"else: {name} = 2"]])
    for _ in range(rng.randrange(3) if depth < 3 else 0):
        for header in rng.choice(SHAPES):
            body += [header, *(f" {line}" for line in scoped(rng, visible | {*own}, depth + 1))]
    return body + [f"print({name})" for name in sorted(visible | {*own})]


def anything(rng, depth=0, in_loop=False):
    body = []
    for _ in range(rng.randint(1, 3)):
        name = rng.choice(NAMES[:2])
        if depth < 2 and rng.random() < 0.5:
            for header in rng.choice(SHAPES[:4]):
                inner = anything(rng, depth + 1, in_loop or header.startswith("for"))
                body += [header, *(f" {line}" for line in inner)]
        else:
            jump = rng.choice(["break", "continue"]) if in_loop else "return"
            body.append(rng.choice([f"{name} = bind({name!r})", f"read({name})", "pass", jump]))
    return body


def reads_a_changed_variable(text, rng):
    """Run it. A `val` is never read a round after its loop bound it, nor after two such rounds."""
    loops, history, faults, clock = [], [], [], count()

    def rounds():
        loop = next(clock)
        loops.append(None)
        try:
            for index in range(rng.randrange(3)):
                loops[-1] = (loop, index)
                yield
        finally:
            loops.pop()

    def bind(name):
        history.append((name, dict(loops)))
        return history[-1]

    def read(value):
        name, bound_in = value
        now = dict(loops)
        for loop, index in bound_in.items():
            if loop in now:
                faults.append(now[loop] != index)
            elif len(bound_in) == 1:
                faults.append(sum(n == name and loop in at for n, at in history) > 1)

    space = {"rounds": rounds, "bind": bind, "read": read, "flip": lambda: rng.random() < 0.5}
    exec(text, space)
    try:
        space["f"]()
    except NameError:
        return False
    return any(faults)


@given(seeds)
def test_block_scoped_code_is_never_accused(seed):
    assert lines(function(scoped(random.Random(seed)))) == []


@given(seeds)
def test_binding_a_parameter_is_found_at_any_depth(seed):
    rng = random.Random(seed)
    body = scoped(rng)
    at = rng.choice([index for index, line in enumerate(body) if line.endswith("pass")])
    body[at] = body[at].replace("pass", "hand = 1")
    assert lines(function(body).replace("f()", "f(hand)", 1)) == [at + 2]


@given(seeds)
def test_code_that_is_seen_to_keep_state_in_a_loop_is_rejected(seed):
    rng = random.Random(seed)
    for text in (function(anything(rng)) for _ in range(10)):
        assert lines(text) or not any(reads_a_changed_variable(text, rng) for _ in range(10))


@given(seeds)
def test_the_shortcut_changes_no_verdict(seed):
    rng = random.Random(seed)
    texts = [function(make(rng)) for make in (anything, anything, anything, scoped)]
    with patch.object(rebinding, "_is_plainly_local", return_value=False):
        slowly = [lines(text) for text in texts]
    assert [lines(text) for text in texts] == slowly
