"""The error that the user can put right."""


class UsageError(Exception):
    """A wrong call or a bad input file. The message is one sentence; the command exits with 2."""
