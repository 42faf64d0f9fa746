"""All that a results folder remembers, in one SQLite file."""

from autograder.results.store.database import Store
from autograder.results.store.saved_runs import remembered_paths

__all__ = ["Store", "remembered_paths"]
