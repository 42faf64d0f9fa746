"""The ways to give an exercise to students: a handout, a web page, Gradescope and nbgrader."""
