"""The assertions of `nose.tools`, since nose itself does not run on a current Python."""

import functools
import re
import unittest

_case = unittest.TestCase()

# `assertAlmostEqual` is `assert_almost_equal` here, and so on.
for _name in dir(_case):
    if re.fullmatch("assert[A-Z][A-Za-z]*", _name):
        globals()[re.sub("[A-Z]", r"_\g<0>", _name).lower()] = getattr(_case, _name)

eq_ = assert_equals = _case.assertEqual
ok_ = assert_ = _case.assertTrue
assert_not_equals = _case.assertNotEqual
assert_almost_equals = _case.assertAlmostEqual
assert_not_almost_equals = _case.assertNotAlmostEqual
assert_raises_regexp = _case.assertRaisesRegex
assert_regexp_matches = _case.assertRegex


def raises(*errors):
    """A decorator for a test that must raise one of these errors."""

    def decorate(test):
        @functools.wraps(test)
        def checked(*arguments, **keywords):
            _case.assertRaises(errors, test, *arguments, **keywords)

        return checked

    return decorate
