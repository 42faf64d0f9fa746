"""Start an exercise: from the starter, another exercise, a folder with tests, or a notebook."""
