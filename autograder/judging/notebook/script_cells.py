"""Cut a notebook that was saved as a script into its cells again. No line is added or removed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from autograder.exercise.notebook_cells import NotebookCell
from autograder.source.cell_matching import words_in

_CELL_BREAK = re.compile(r"# In\[.*\]:|# %%")  # Jupyter's and VS Code's. Colab writes none.
_NOT_TO_RUN = re.compile(
    r'(?ms)(?<=\n\n)"""[^\n].*?"""$'  # Colab's form of the text cells.
    r"|^def _set_up\(packed\):.*?^self_check = |^self_check\("
)


def script_cells(released: Sequence[NotebookCell], script: str) -> list[NotebookCell]:
    lines = _NOT_TO_RUN.sub(lambda part: re.sub("(?m)^", "#", part[0]), script).split("\n")
    breaks = {number for number, line in enumerate(lines) if _CELL_BREAK.match(line)}
    lines = ["" if number in breaks else line for number, line in enumerate(lines)]
    cuts = sorted({0, len(lines), *breaks, *_edges(released, lines)})
    texts = ("\n".join([*lines[start:end], ""]) for start, end in pairwise(cuts))
    return [NotebookCell(number, "code", text) for number, text in enumerate(texts, 1)]


def _edges(released: Sequence[NotebookCell], lines: Sequence[str]) -> Iterator[int]:
    """Where each of the author's cells starts and ends, if the script has all its lines."""
    theirs = [(cell, line) for cell in released for line in cell.text.split("\n") if words_in(line)]
    ours = [number for number, line in enumerate(lines) if words_in(line)]
    keys = [words_in(line) for _, line in theirs], [words_in(lines[number]) for number in ours]
    blocks = SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks()
    found = {a + n: ours[b + n] for a, b, size in blocks for n in range(size)}
    for cell in (each for each in released if not each.is_answer):
        own = [found.get(n, -1) for n, (owner, _) in enumerate(theirs) if owner is cell]
        if own and -1 not in own and not lines[own[0]][0].isspace():
            yield from (own[0], own[-1] + 1)
