"""Helpers for the authors of suites.

They work on a student's functions under `grade`, and on the reference under plain pytest.
Under plain pytest, those that judge how a function is built skip the test, and `replaced`
raises LookupError.
"""

from autograder.judging.suite_helpers import *  # noqa: F403
from autograder.judging.suite_helpers import __all__ as __all__
