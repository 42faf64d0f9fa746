"""The instructor's policy for late work: a deadline, grace, a penalty and extensions."""
