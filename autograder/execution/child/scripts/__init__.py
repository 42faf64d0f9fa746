"""Run a student's file as a whole program."""
