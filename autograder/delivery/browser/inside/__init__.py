"""The code that runs inside the page, in the same interpreter as the student's code."""
