"""Checks that watch the code as it runs: how it is built, and what the student's tests catch."""
