"""The instructor's page of similar pairs, with their matching parts side by side."""

from collections.abc import Mapping, Sequence

from autograder.base.records import Results, Submission
from autograder.results.reports import pages
from autograder.results.reports.listing import blocks_of
from autograder.results.similarity.matches import Excerpt, Match

MOST_SHOWN = 80  # Lines of one part.


def similar_page(results: Results, matches: Sequence[Match], work: Mapping[str, Submission]) -> str:
    return pages.page(
        "similar",
        f"{results.title}: similar work",
        styles=("feedback",),
        results=results,
        links=pages.feedback_links(results.grades),
        matches=matches,
        work=work,
        shown_lines=_shown_lines,
        blocks_of=blocks_of,
    )


def _shown_lines(excerpt: Excerpt) -> range:
    """A long part starts at its first match, if its last would not be seen otherwise."""
    is_far = excerpt.marked and excerpt.marked[-1] >= excerpt.first + MOST_SHOWN
    return range(excerpt.marked[0] if is_far else excerpt.first, excerpt.last + 1)[:MOST_SHOWN]
