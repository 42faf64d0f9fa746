"""The instructor's earlier marks and comments, offered for reuse."""

from collections import Counter
from collections.abc import Sequence

from autograder.results.review.marked_class import MarkedClass, MarkedStudent
from autograder.results.review.selection import Selection

MOST_MARKS, MOST_COMMENTS = 12, 200


def used_marks(marked: MarkedClass, selection: Selection) -> list[tuple[float, str]]:
    """Points with their reason, in the order of first use, so that each keeps its shortcut key."""
    used = {
        (points, text): count
        for (criterion, points, text), count in marked.uses.items()
        if count and text and points is not None and criterion == selection.criterion
    }
    most_used = dict(Counter(used).most_common(MOST_MARKS))
    allowed = _allowed(marked, selection, [text for _, text in most_used])
    return [each for each in used if each in most_used and each[1] in allowed]


def used_comments(marked: MarkedClass, selection: Selection) -> list[str]:
    """Those on this criterion first, and then the most used."""
    uses = sorted(
        (criterion != selection.criterion, -count, text)
        for (criterion, _, text), count in marked.uses.items()
        if count and text
    )
    return _allowed(marked, selection, list(dict.fromkeys(use[2] for use in uses))[:MOST_COMMENTS])


def comments_of(
    marked: MarkedClass, students: Sequence[MarkedStudent], selection: Selection
) -> list[tuple[str, int]]:
    """The comments that these students have on the criterion, with how many have each."""
    counts = Counter(
        text
        for student in students
        for text in {
            mark.reason
            for mark in marked.marks[student.grade.id].values()
            if mark.is_comment and mark.criterion == selection.criterion
        }
    )
    texts = [text for text, _ in counts.most_common(MOST_MARKS)]
    return [(text, counts[text]) for text in _allowed(marked, selection, texts)]


def _allowed(marked: MarkedClass, selection: Selection, texts: list[str]) -> list[str]:
    return marked.without_names(texts) if selection.hide else texts
