"""The instructor's corrections: a CSV file of student, criterion, earned and reason."""

from autograder.results.overrides.corrections import read_overrides

__all__ = ["read_overrides"]
