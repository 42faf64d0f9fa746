"""Fill in a copy of a course site's gradebook, or of nbgrader's database."""

from autograder.results.gradebooks.canvas_feedback import canvas_zip
from autograder.results.gradebooks.filled import Filled, Gradebook
from autograder.results.gradebooks.moodle_feedback import feedback_zip
from autograder.results.gradebooks.opening import open_gradebook

__all__ = ["Filled", "Gradebook", "canvas_zip", "feedback_zip", "open_gradebook"]
