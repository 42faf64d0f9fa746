"""What the tests import from gradescope_utils, so that it need not be installed.

The points and the visibility that count are those in rubric.toml.
"""

import functools


def _with_attributes(**facts):
    def note(test):
        vars(test).update(facts)
        return test

    return note


def weight(val):
    return _with_attributes(__weight__=val)


def number(val):
    return _with_attributes(__number__=str(val))


def visibility(val):
    return _with_attributes(__visibility__=val)


def tags(*args):
    return _with_attributes(__tags__=args)


def leaderboard(column_name, sort_order="desc"):
    return _with_attributes(__test__=False)  # It gives no points, so pytest is to leave it out.


def hide_errors(val="Test failed"):
    def decorate(test):
        @functools.wraps(test)
        def quiet(*args, **kwargs):
            try:
                return test(*args, **kwargs)
            except Exception as error:
                plain = AssertionError(val)
                plain.share = getattr(error, "share", 0.0)
            raise plain

        return quiet

    return decorate


def partial_credit(weight):
    """The last score that the test sets is what it earns, even if it then fails."""

    def decorate(test):
        @functools.wraps(test)
        def scored(*args, **kwargs):
            scores, failure = [], None
            try:
                test(*args, **kwargs, set_score=scores.append)
            except Exception as error:
                if not scores:
                    raise
                failure = error
            if not scores or abs(scores[-1] - weight) < 1e-9:
                return
            failure = failure or AssertionError(f"It scored {scores[-1]:g} of {weight:g} points")
            # The grader gives this part of the test's points.
            failure.share = min(max(scores[-1] / weight, 0.0), 1.0) if weight else 0.0
            raise failure

        return _with_attributes(__weight__=weight, __partial__=True)(scored)

    return decorate
