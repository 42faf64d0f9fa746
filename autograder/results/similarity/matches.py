"""What is kept of a similar pair, so that its page can be made without comparing again."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.base.records import SimilarPair

LEAST_CLASS = 3  # With fewer submissions, rare code cannot be told from common code.


class Excerpt(NamedTuple):
    file: int  # Its position in the submission.
    first: int
    last: int
    marked: Sequence[int]  # The lines that match.


class SimilarCode(NamedTuple):
    pair: SimilarPair
    excerpts: Sequence[tuple[Excerpt, Excerpt]]
