"""For the author of an exercise: start one, audit it, and make a sample class."""
