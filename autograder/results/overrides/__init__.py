"""The instructor's marks and comments, from CSV files and from `grade review`."""

from autograder.results.overrides.corrections import read_overrides

__all__ = ["read_overrides"]
