from autograder.base.records import Cell, SourceFile
from autograder.rules.reassignment import check
from autograder.source.pieces import parse


def report(text, handout=()):
    parsed = parse(SourceFile("work.py", text))
    assert not parsed.broken
    return check([parsed], [SourceFile(path, handout[path]) for path in handout])


def lines(text, handout=()):
    return [finding.line for finding in report(text, handout).findings]


def notebook(*cells):
    """A notebook in which each code cell follows a cell of prose."""
    starts = [1 + "".join(cells[:index]).count("\n") for index in range(len(cells))]
    numbered = tuple(Cell(2 * index + 2, start) for index, start in enumerate(starts))
    return parse(SourceFile("work.ipynb", "".join(cells), numbered))
