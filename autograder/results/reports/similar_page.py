"""The instructor's page of similar pairs, with their matching parts side by side."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from autograder.base.records import Results, Submission
from autograder.results.reports import pages
from autograder.results.reports.listing import excerpt_html
from autograder.results.similarity.matches import Excerpt, Match

MOST_SHOWN = 80  # Lines of one part.


class _Side(NamedTuple):
    place: str
    html: Markup
    left_out: int


def similar_page(results: Results, matches: Sequence[Match], work: Mapping[str, Submission]) -> str:
    rows = [
        [list(map(_side, map(work.__getitem__, pair.ids), sides)) for sides in excerpts]
        for pair, excerpts in matches
    ]
    return pages.page(
        "similar",
        f"{results.title}: similar work",
        styles=("feedback",),
        results=results,
        links=pages.feedback_links(results.grades),
        rows=rows,
    )


def _side(work: Submission, excerpt: Excerpt) -> _Side:
    file = work.files[excerpt.file]
    first = excerpt.first
    if excerpt.marked and excerpt.marked[-1] >= first + MOST_SHOWN:
        first = excerpt.marked[0]
    last = min(excerpt.last, first + MOST_SHOWN - 1)
    html = Markup(excerpt_html(file, first, last, set(excerpt.marked)))
    return _Side(file.place(first), html, excerpt.last - excerpt.first - (last - first))
