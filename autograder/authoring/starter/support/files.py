"""What the tests import from gradescope_utils, so that it need not be installed."""

import os

SUBMISSION_BASE = "."  # The tests run in the folder that holds the student's files.


def check_submitted_files(paths, base=SUBMISSION_BASE):
    """Return the missing files. All modules are in one folder, whatever the paths say."""
    return [path for path in paths if not os.path.isfile(os.path.basename(path))]
