"""Checks that read a student's source and run none of it."""
