"""The error for a problem that the user can fix."""


class UsageError(Exception):
    """A wrong call or a bad input file. The message is one sentence; the command exits with 2."""


def sentence_for(error: UsageError | OSError) -> str:
    if isinstance(error, UsageError):
        return str(error)
    where = f" ({error.filename})" if error.filename else ""
    return f"{error.strerror or error}{where}."
