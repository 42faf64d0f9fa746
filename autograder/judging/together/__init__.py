"""Suites that run under pytest inside the student's process, together with their code."""
