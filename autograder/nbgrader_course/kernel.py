"""The names that the hidden cells of an nbgrader assignment call."""

from autograder.delivery.nbgrader.hidden_cells import star, start

__all__ = ["star", "start"]
