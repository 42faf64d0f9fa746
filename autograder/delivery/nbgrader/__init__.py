"""Add an exercise to an ordinary nbgrader course, where the installed grader then grades it."""
