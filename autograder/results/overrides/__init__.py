"""The instructor's marks and comments, from CSV files and from `grade review`."""

from autograder.results.overrides.override_files import read_overrides

__all__ = ["read_overrides"]
