"""Self-check: run `python check.py` to see which stars look earned. `--help` tells the rest."""

# Any Python must be able to read this file, if only to say that it is too old.
import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))
CHECKER = os.path.join(HERE, "_checker")
OLDEST_PYTEST = 7


def stop(message):  # type: (str) -> None
    sys.stderr.write(message + "\n")
    sys.exit(2)


def require_pytest():  # type: () -> None
    from importlib import metadata

    command = "python" if " " in sys.executable else os.path.normpath(sys.executable)
    try:
        version = metadata.version("pytest")
    except metadata.PackageNotFoundError:
        stop("The check needs pytest. Install it with: " + command + " -m pip install pytest")
    else:
        if int(version.partition(".")[0]) < OLDEST_PYTEST:
            stop("Your pytest is too old. Update it with: " + command + " -m pip install -U pytest")


def launch():  # type: () -> int
    if sys.version_info < (3, 10):  # noqa: UP036
        stop(
            "This is Python " + sys.version.split()[0] + ", and the check needs 3.10 or later."
            " Try `python3 check.py` or `py check.py`, or install a newer Python."
        )
    if not os.path.isdir(os.path.join(CHECKER, "autograder")):
        stop("The folder _checker is missing beside check.py. Unzip the whole handout again.")

    # A file of yours called random.py must not take the place of Python's own.
    yours = (HERE, os.path.realpath(os.curdir))
    sys.path[:] = [CHECKER] + [each for each in sys.path if os.path.realpath(each) not in yours]
    require_pytest()

    from autograder.delivery.selfcheck.command import main

    return main(HERE, CHECKER)


if __name__ == "__main__":
    sys.exit(launch())
