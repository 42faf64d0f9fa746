"""What `grade` writes into its output folder."""

import os
from pathlib import Path, PureWindowsPath

RESULTS, GRADES, REPORT, FEEDBACK = "results.json", "grades.csv", "report.html", "feedback"
STORE = "grading.db"  # Not hidden, since it cannot be made again if it is lost.
SIMILAR = "similar.html"
TERM_PAGE = "term.html"  # Only the folder of a term has it.
STATE = ".autograder"
OUTPUTS = frozenset({RESULTS, GRADES, REPORT, SIMILAR, FEEDBACK, STORE})


def page_name(grade_id: str) -> str:
    return f"{FEEDBACK}/{grade_id}.html"


def inside(folder: Path, name: str) -> Path:
    """The path of an output. Its name is UTF-8 in any locale, to match the links to it."""
    return folder / os.fsdecode(name.encode("utf-8", "surrogateescape"))


def is_output_name(name: str) -> bool:
    """Whether it stays directly in the folder or in `feedback/`, on every system."""
    plain = name.removeprefix(f"{FEEDBACK}/")
    return plain not in ("", "..") and "\0" not in plain and PureWindowsPath(plain).name == plain
