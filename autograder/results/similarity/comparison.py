"""Compare a class, and find the parts that match in each pair that is listed."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from autograder.base.ledger import digest_of_facts
from autograder.base.records import SimilarPair, SourceFile, Submission
from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise
from autograder.results.similarity.fingerprints import Fingerprinter, Part
from autograder.results.similarity.matches import Excerpt, SimilarCode
from autograder.results.similarity.ranking import ranked_pairs

MOST_HASHES = 2000  # Per submission. The smallest are kept, so samples are comparable.
MOST_PARTS = 40  # The most parts shown for one pair.
_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_EXAMPLE = re.compile(r"^ *>>> (.*)", re.MULTILINE)
Stored = dict[str, bytes]  # Each submission's hashes, by a digest of its files.


class Comparison:
    def __init__(
        self, exercise: Exercise, version: str = "", earlier: Stored | None = None
    ) -> None:
        """`earlier` is the `stored` of the last run, and is used only for the same `version`."""
        self._exercise, self._version = exercise, version
        self._fingerprinter = Fingerprinter(exercise)
        handed_out = (self._fingerprinter.parts([f], with_given=True) for f in _handout(exercise))
        self._given = {each for parts in handed_out for each in _hashes(parts)}
        self._earlier = earlier or {}
        self.stored: Stored = {}

    def matches(self, submissions: Iterable[Submission]) -> tuple[SimilarCode, ...]:
        """The similar pairs, most alike first. Members of one group are never paired."""
        work = sorted(submissions, key=lambda each: each.id)
        groups = list(map(_groups, work))
        pairs = ranked_pairs(
            [self.fingerprint(each.files) for each in work],
            self.fingerprint(read_reference(self._exercise)),
            lambda one, other: not groups[one].isdisjoint(groups[other]),
        )
        listed = {position for pair in pairs for position in pair[1:]}
        parts = {each: self._fingerprinter.parts(work[each].files) for each in listed}
        return tuple(
            SimilarCode(
                SimilarPair((work[one].id, work[other].id), round(score, 2)),
                tuple(self._side_by_side(parts[one], parts[other])),
            )
            for score, one, other in pairs
        )

    def fingerprint(self, files: Sequence[SourceFile]) -> Sequence[int]:
        """The slow part of `matches`. It is cached, so it can be called ahead of time."""
        key = digest_of_facts((self._version, files))
        if key in self._earlier:
            self.stored[key] = self._earlier[key]
        elif key not in self.stored:
            own = _hashes(self._fingerprinter.parts(files)) - self._given
            self.stored[key] = array("q", sorted(own)[:MOST_HASHES]).tobytes()
        return memoryview(self.stored[key]).cast("q")

    def _side_by_side(
        self, ours: Sequence[Part], theirs: Sequence[Part]
    ) -> Iterator[tuple[Excerpt, Excerpt]]:
        """Each part beside the one that it shares most with, the largest match first."""
        left, right = map(self._largest, (ours, theirs))
        shared = {(a, b): left[a] & right[b] for a, b in product(left, right)}
        surplus = {(a, b): len(left[a] ^ right[b]) for a, b in shared}
        for a, b in sorted(shared, key=lambda pair: (-len(shared[pair]), surplus[pair])):
            if (
                a in left
                and b in right
                and 4 * len(shared[a, b]) >= min(len(left[a]), len(right[b]))
            ):
                del left[a], right[b]
                yield _excerpt(ours[a], shared[a, b]), _excerpt(theirs[b], shared[a, b])

    def _largest(self, parts: Sequence[Part]) -> dict[int, set[int]]:
        own = enumerate(_hashes([part]) - self._given for part in parts)
        largest = sorted(own, key=lambda each: -len(each[1]))[:MOST_PARTS]
        return {position: hashes for position, hashes in largest if hashes}


def _hashes(parts: Iterable[Part]) -> set[int]:
    return {each for part in parts for each, _ in part.hashes}


def _excerpt(part: Part, shared: set[int]) -> Excerpt:
    """A statement is marked if at least half of its hashes are shared."""
    balance: dict[tuple[int, int], int] = {}
    for each, lines in part.hashes:
        balance[lines] = balance.get(lines, 0) + (1 if each in shared else -1)
    marked = {n for (first, last), b in balance.items() if b >= 0 for n in range(first, last + 1)}
    return Excerpt(part.file, part.first, part.last, sorted(marked))


def _handout(exercise: Exercise) -> Iterator[SourceFile]:
    """The handout's files, and the code on its task sheet."""
    yield from exercise.handout_files
    with suppress(OSError):
        sheet = (exercise.folder / "README.md").read_text("utf-8", "replace")
        blocks = (code for code in _FENCED.findall(sheet) if not code.startswith(">>>"))
        yield from (SourceFile("sheet.py", code) for code in blocks)
        yield SourceFile("sheet.py", "\n".join(_EXAMPLE.findall(sheet)))


def _groups(work: Submission) -> set[object]:
    """Group names and people. Two submissions that share any are from the same group."""
    names = {work.origin.group, *(person.group for person in work.people)} - {""}
    return {*names, *work.people}
