"""Find the author's cells in a student's copy of the notebook."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.exercise.notebook import Notebook
from autograder.exercise.notebook_cells import NotebookCell, Role, cells_of

_SHORTEST_ID = 8  # Jupyter's ids are random. Shorter ones may only count the cells.
_MIN_RESEMBLANCE = 0.4
_MIN_LIKENESS = 0.5  # Of an edited cell and the author's.
_ADDED_BY_OTTER = re.compile(r"<!-- (BEGIN|END) QUESTION -->|_Points:_ [\d.]+\s*$")


class Match(NamedTuple):
    """A student's cell and the author's. `own` is None if deleted, and `authors` if added."""

    own: NotebookCell | None
    authors: NotebookCell | None


@lru_cache(maxsize=16)
def cells_in(file: SourceFile) -> tuple[NotebookCell, ...]:
    return cells_of(json.loads(file.document)) if file.document else ()


def resemblance(notebook: Notebook, file: SourceFile) -> float:
    """From 0 to 1. Texts count most, because another homework may have the same `grade_id`s."""
    own = cells_in(file)
    texts = {words_in(cell.text) for cell in notebook.cells if not cell.is_answer} - {()}
    share = len(texts & {words_in(cell.text) for cell in own}) / max(len(texts), 1)
    names = {cell.name for cell in notebook.cells} - {""}
    has_few_texts = len(texts) < 4 or file.path.rpartition("/")[2] == notebook.path.name
    return max(share, has_few_texts * len(names & {cell.name for cell in own}) / len(names) / 2)


def is_copy(notebook: Notebook, file: SourceFile) -> bool:
    return resemblance(notebook, file) >= _MIN_RESEMBLANCE


def changed_answers(notebook: Notebook, file: SourceFile) -> set[str]:
    """The names of the answer cells that a copy of the notebook has filled in."""
    matches = matched(notebook.cells, cells_in(file))
    return {
        cell.name
        for cell in notebook.cells
        if cell.is_answer
        for own in answer_to(cell.name, matches)
        if own.text.strip() and not is_same_text(own, cell)
    }


def likeliest_work(notebook: Notebook, files: Sequence[SourceFile]) -> list[SourceFile]:
    """The file that holds the student's work, or several files if that is not clear."""
    if not files[1:]:
        return [*files]
    best = max(resemblance(notebook, each) for each in files)
    copies = [e for e in files if e.document and resemblance(notebook, e) >= best * 0.7]
    # Beside an untouched copy, the work may be in any other file.
    others = [*copies[:1], *(each for each in files if each not in copies)]
    return [each for each in copies if changed_answers(notebook, each)] or others


def matched(released: Sequence[NotebookCell], own: Sequence[NotebookCell]) -> list[Match]:
    """The student's cells in their order, with the cells that they deleted put back."""
    found = _by_name(released, own)
    by_id = {cell.id: cell for cell in released if len(cell.id) >= _SHORTEST_ID}
    for cell in found.values():
        by_id.pop(cell.id, None)
    found |= {cell: by_id.pop(cell.id) for cell in own if cell.id in by_id and not cell.name}
    found |= _by_text(released, own, found)
    matches = [Match(cell, found.get(cell)) for cell in own]
    present = set(found.values())
    for cell in released:
        if cell not in present:
            matches.insert(_place_for(cell, matches), Match(None, cell))
    return matches


def answer_to(name: str, matches: Sequence[Match]) -> list[NotebookCell]:
    """What the student wrote for a cell: their copies of it, and the cells added below it."""
    answer: list[NotebookCell] = []
    added: list[NotebookCell] = []
    is_below = False
    for own, authors in matches:
        if authors is None:
            (answer if is_below else added).extend(filter(None, [own]))
            continue
        is_below = authors.name == name
        if is_below and not authors.is_authors:
            answer += [own] if own else added
        added = []
    return answer


def is_same_text(one: NotebookCell, other: NotebookCell) -> bool:
    return one.text.split() == other.text.split()


def words_in(text: str) -> tuple[str, ...]:
    """Without comment signs and quotes, since a script keeps its text cells in those."""
    return (*re.findall(r'[^\s#"]+', _ADDED_BY_OTTER.sub("", text)),)


def _by_name(
    released: Sequence[NotebookCell], own: Sequence[NotebookCell]
) -> dict[NotebookCell, NotebookCell]:
    found: dict[NotebookCell, NotebookCell] = {}
    for authors in (cell for cell in released if cell.name):
        copies = [cell for cell in own if cell.name == authors.name]
        if authors.is_authors:  # An edited duplicate of a test cell counts as the student's own.
            copies = [cell for cell in copies if is_same_text(cell, authors)] or copies[-1:]
        found |= dict.fromkeys(copies, authors)
    return found


def _by_text(
    released: Sequence[NotebookCell],
    own: Sequence[NotebookCell],
    found: dict[NotebookCell, NotebookCell],
) -> dict[NotebookCell, NotebookCell]:
    """Match the cells that have lost their metadata: by their text, or else by their place."""
    taken = set(found.values())
    theirs, ours = ([cell for cell in each if words_in(cell.text)] for each in (released, own))
    their_keys = [cell if cell in taken else words_in(cell.text) for cell in theirs]
    our_keys = [found.get(cell) or words_in(cell.text) for cell in ours]
    pairs: dict[NotebookCell, NotebookCell] = {}
    differences = SequenceMatcher(None, their_keys, our_keys, autojunk=False).get_opcodes()
    for tag, a, a_end, b, b_end in differences:
        if tag == "equal":
            pairs.update(zip(ours[b:b_end], theirs[a:a_end], strict=True))
        else:
            pairs |= _edited([e for e in theirs[a:a_end] if e not in taken], ours[b:b_end])
    for cell, key in zip(ours, our_keys, strict=True):  # It may have been moved or copied.
        if their_keys.count(key) == 1:
            pairs[cell] = theirs[their_keys.index(key)]
    return pairs | found


def _edited(
    released: Sequence[NotebookCell], own: Sequence[NotebookCell]
) -> dict[NotebookCell, NotebookCell]:
    """Pair the code cells between two matched ones, if both sides have equally many."""
    theirs, ours = ([cell for cell in each if cell.is_code] for each in (released, own))
    return {
        cell: authors
        for cell, authors in (zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ())
        if authors.is_answer
        or SequenceMatcher(None, cell.text.split(), authors.text.split()).ratio() >= _MIN_LIKENESS
    }


def _place_for(lost: NotebookCell, matches: list[Match]) -> int:
    """Where to put a deleted cell back. An answer or test goes below any cells added there."""
    before = [n for n, (_, cell) in enumerate(matches) if cell and cell.number == lost.number - 1]
    place = before[-1] + 1 if before else 0
    while (lost.is_answer or lost.role is Role.TEST) and place < len(matches):
        if (cell := matches[place].authors) and cell.number > lost.number:
            break
        place += 1
    return place
