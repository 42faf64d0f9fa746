"""Suites that run in the trusted process, apart from the student's code."""
