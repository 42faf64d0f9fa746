"""Checks that must watch the code from inside: its form, and the student's own tests."""
