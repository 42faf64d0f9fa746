"""What goes back to Moodle with the grades: comments in the worksheet, and a zip of files."""

import html
import re
from collections import Counter
from collections.abc import Container, Sequence

from autograder.base.packing import zip_bytes
from autograder.base.records import CriterionResult, Grade, Person
from autograder.base.result_text import explain, printable, score
from autograder.results.gradebooks.gradebook import MOODLE_ZIP, FeedbackPage, Remarks
from autograder.results.people.matching import RowMatch

# Moodle strips the tags from a downloaded comment, so only visible text can mark our part.
OPENING, CLOSING = "[Autograder]", "[End of autograder feedback]"
MOST_LINES, LONGEST_LINE = 5, 400  # For one star: a spreadsheet's cell holds 32,767 characters.

# The part of a path from which Moodle reads whose file it is.
FOLDER = re.compile(r"[^_/\\]*_(?P<number>[0-9]+)_assignsubmission_[a-z]+_?")

DRAFT = re.compile(
    "draft|entwurf|brouillon|borrador|esborrany|rascunho|bozza|concept|utkast|kladde|luonnos"
    "|robocza|taslak|черновик|чернетка|zirriborro|nháp|草稿|下書き|초안",
    re.IGNORECASE,
)
REGRADE = (
    "Graded before in Moodle, which may skip them unless you tick the upload form's box"
    ' "Allow updating records that have been modified more recently"'
)
SKIPPED_ZERO = (
    "Some versions of Moodle skip an uploaded grade of 0. After the upload, check these students"
    " in Moodle and type in their 0"
)


def comment(grade: Grade, earlier: str) -> str:
    """The teacher's own comment, with ours after it or in place of our last one."""
    paragraphs = [
        f"{OPENING} {score(grade)}.",
        *([html.escape(grade.penalty_reason, quote=False)] if grade.penalty else []),
        *(
            _lost_star(result)
            for result in grade.criteria
            if not (result.earned or result.is_bonus)
        ),
        CLOSING,
    ]
    ours = "".join(f"<p>{text}</p>" for text in paragraphs)
    # From the first opening to the last closing, since a student's text may hold either.
    start, end = earlier.find(OPENING), earlier.rfind(CLOSING)
    if not 0 <= start < end:
        return earlier.replace(OPENING, OPENING.strip("[]")) + ours
    before, after = earlier[:start], earlier[end + len(CLOSING) :]
    return before.removesuffix("<p>") + ours + after.removeprefix("</p>")


def feedback_zip(grades: Sequence[Grade], feedback_page: FeedbackPage) -> tuple[str, bytes] | None:
    """The feedback files for a Moodle download, under its own folder names; None for any other."""
    graded = [(RowMatch(each.id, each.name), each) for each in grades if not each.needs_attention]
    return next(iter(zip_for_roster(graded, (), feedback_page, Remarks())), None)


def zip_for_roster(
    entered: Sequence[tuple[RowMatch, Grade]],
    people: Sequence[Person],
    feedback_page: FeedbackPage,
    remarks: Remarks,
) -> list[tuple[str, bytes]]:
    """The feedback files of those whose grades went into the worksheet, if there are any."""
    numbers = {person.key for person in people}
    has_groups = any(person.group for person in people)
    folders = {}
    for match, grade in entered:
        own, others = _own_folder(grade), list(match.people)
        # In a group assignment, Moodle's version decides whether a number is a group's or a
        # participant's. Only the download's own number is safe, and only if nobody else has it.
        if own and (own["number"] not in numbers or own["number"] in {p.key for p in match.people}):
            folders[own[0]] = grade
            others = [person for person in others if person.key != own["number"]]
        elif has_groups:
            remarks.add(f"Not in {MOODLE_ZIP}, as Moodle might give it to others", match.label)
        for person in () if has_groups else others:
            name = " ".join(re.findall(r"[^\W_]+", person.name)) or "Participant"
            folders[f"{name[:100]}_{person.key}_assignsubmission_file_"] = grade
    pages = {f"{name}/feedback.html": feedback_page(grade.id) for name, grade in folders.items()}
    return [(MOODLE_ZIP, zip_bytes(pages))] if pages else []


def add_remarks(entered: Sequence[Person], graded_rows: Container[int], remarks: Remarks) -> None:
    """What the instructor should know before uploading the worksheet."""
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


def _lost_star(result: CriterionResult) -> str:
    lines = [f"Not earned: {result.title}.", *explain(result)]
    shown = lines[:MOST_LINES] + ["..."] * (len(lines) > MOST_LINES)
    return " <br>".join(html.escape(printable(line, LONGEST_LINE), quote=False) for line in shown)


def _own_folder(grade: Grade) -> re.Match[str] | None:
    return (
        FOLDER.fullmatch(grade.origin.prefix.strip("/")) if grade.origin.site == "moodle" else None
    )
