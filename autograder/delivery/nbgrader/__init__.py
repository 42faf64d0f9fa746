"""An exercise as an assignment of a stock nbgrader course, graded by the installed engine."""
