"""An exercise as students meet it: a handout with its self-check, Gradescope and nbgrader."""
