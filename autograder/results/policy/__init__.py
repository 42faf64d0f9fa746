"""The instructor's policy for late work: a deadline, grace, a penalty and extensions."""

from autograder.results.policy.penalties import Policy
from autograder.results.policy.policy_file import read_policy

__all__ = ["Policy", "read_policy"]
