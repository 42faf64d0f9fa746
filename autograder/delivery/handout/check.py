"""Self-check: run `python check.py` to see which stars look earned. `--help` lists options."""

# Old versions of Python must be able to parse this file, to be told that they are too old.
import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))
ARCHIVE = os.path.join(HERE, "_checker", "self-check.dat")
CACHE = os.path.join(HERE, "_checker", "__pycache__")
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


def unpacked():  # type: () -> str
    """Unpack the archive once and keep the folder, so that later checks start faster."""
    import zlib

    with open(ARCHIVE, "rb") as archive:
        kept = os.path.join(CACHE, format(zlib.crc32(archive.read()), "x"))
    if os.path.isdir(kept):
        return kept

    import atexit
    import shutil
    import tempfile
    import zipfile

    try:
        os.makedirs(CACHE, exist_ok=True)
        fresh = tempfile.mkdtemp(dir=CACHE)
    except OSError:  # The handout is in a folder that can only be read.
        fresh = tempfile.mkdtemp(prefix="self-check-")
    atexit.register(shutil.rmtree, fresh, True)
    try:
        shutil.unpack_archive(ARCHIVE, fresh, "zip")
    except (shutil.ReadError, zipfile.BadZipFile, zlib.error):
        stop("The folder _checker is damaged. Unzip the whole handout again.")
    try:
        os.rename(fresh, kept)  # Renamed last, so that a half-unpacked folder is never used.
    except OSError:
        return fresh
    return kept


def launch():  # type: () -> int
    if sys.version_info < (3, 10):  # noqa: UP036
        stop(
            "This is Python " + sys.version.split()[0] + ", and the check needs 3.10 or later."
            " Try `python3 check.py` or `py check.py`, or install a newer Python."
        )
    if not os.path.isfile(ARCHIVE):
        stop("The folder _checker is missing beside check.py. Unzip the whole handout again.")

    # A file of yours called random.py must not take the place of Python's own.
    yours = (HERE, os.path.realpath(os.curdir))
    sys.path[:] = [each for each in sys.path if os.path.realpath(each) not in yours]
    require_pytest()
    try:
        sys.path.insert(0, unpacked())
    except OSError as error:
        stop("The check could not unpack its files: " + str(error))

    from autograder.delivery.selfcheck.command import main

    return main(HERE, sys.path[0])


if __name__ == "__main__":
    sys.exit(launch())
