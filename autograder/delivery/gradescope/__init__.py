"""An autograder for Gradescope: the zip that is uploaded, and the code that runs there."""
