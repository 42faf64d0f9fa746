"""What `grade` writes into its output folder."""

import os
from pathlib import Path

RESULTS, GRADES, REPORT, FEEDBACK = "results.json", "grades.csv", "report.html", "feedback"
MARKS = "marks.db"  # Those of `grade review`. In plain sight, since no run can make them again.
ANSWERS = "review-answers.json"  # Which student, which version.
SIMILAR = "similar.html"
OUTPUTS = frozenset({RESULTS, GRADES, REPORT, SIMILAR, FEEDBACK, MARKS, ANSWERS})


def page_name(grade_id: str) -> str:
    return f"{FEEDBACK}/{grade_id}.html"


def inside(folder: Path, name: str) -> Path:
    """The name is UTF-8 on the disk whatever the locale, as the links to it are."""
    return folder / os.fsdecode(name.encode("utf-8", "surrogateescape"))
