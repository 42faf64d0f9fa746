"""What the instructor should know before uploading a Moodle worksheet."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from autograder.base.records import Person
from autograder.results.gradebooks.filled import Remarks

DRAFT = re.compile(
    "draft|entwurf|brouillon|borrador|esborrany|rascunho|bozza|concept|utkast|kladde|luonnos"
    "|robocza|taslak|черновик|чернетка|zirriborro|nháp|草稿|下書き|초안",
    re.IGNORECASE,
)
REGRADE = (
    "Graded before in Moodle, which may skip them unless you tick the upload form's box"
    ' "Allow updating records that have been modified more recently"'
)


def add_remarks(entered: Sequence[Person], graded_rows: Container[int], remarks: Remarks) -> None:
    # Lateness and the like follow the status, after a dash.
    statuses = [person.status.partition(" - ")[0] for person in entered]
    counts = Counter(status for status in statuses if not DRAFT.search(status))
    for person, status in zip(entered, statuses, strict=True):
        if DRAFT.search(status):
            remarks.add("Entered, though Moodle has it as a draft, not submitted", person.label)
        elif counts[status] * 2 <= counts.total():
            cause = "Entered, though Moodle's status is not the usual one, and may mean a draft"
            remarks.add(cause, f"{person.label}, {status}")
        if person.row in graded_rows:
            remarks.add(REGRADE, person.label)
