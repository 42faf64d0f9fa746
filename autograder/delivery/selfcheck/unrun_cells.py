"""Show a star as waiting, and not as lost, if it fails because an earlier cell was never run."""

import re
from collections.abc import Sequence
from dataclasses import replace

from autograder.base.records import Outcome, SourceFile
from autograder.delivery.selfcheck.kernel_cells import CodeCell, SavedNotebook, names_defined
from autograder.delivery.selfcheck.progress import Progress, StarStatus, State
from autograder.exercise.model import Exercise


class UnrunCells:
    def __init__(
        self, exercise: Exercise, runs: Sequence[CodeCell], saved: SavedNotebook, source: SourceFile
    ) -> None:
        self._exercise, self._lines = exercise, source.text.split("\n")
        # With no saved file to look at, the notebook is taken to be as it was handed out.
        stubs = [CodeCell(0, stub.text) for stub in exercise.stubs]
        cells = saved.never_run(runs) if saved.cells else stubs
        known = set[str]().union(*(names_defined(run.source) for run in runs))
        self._cell_for = {
            name: cell for cell in reversed(cells) for name in names_defined(cell.source) - known
        }

    def applied_to(self, progress: Progress) -> Progress:
        return replace(progress, statuses=tuple(map(self._waiting, progress.statuses)))

    def to_run_for(self, statuses: Sequence[StarStatus]) -> list[CodeCell]:
        names = (name for status in statuses for each in status.waiting_on for name in each.targets)
        return list(dict.fromkeys(filter(None, map(self._cell_for.get, names))))

    def _waiting(self, status: StarStatus) -> StarStatus:
        cell = self._cell_of_unknown_name(status)
        if status.state is not State.LOST or not cell:
            return status
        others = (each for each in self._exercise.criteria if each != status.criterion)
        earlier = tuple(each for each in others if names_defined(cell.source) & set(each.targets))
        return replace(status, state=State.WAITING, waiting_on=earlier) if earlier else status

    def _cell_of_unknown_name(self, status: StarStatus) -> CodeCell | None:
        """The cell that was never run and defines a name in the line where the code crashed."""
        crash = status.result.findings if status.result.outcome is Outcome.CRASHED else ()
        code = " ".join(self._lines[each.line - 1] for each in crash if each.line)
        return next(filter(None, map(self._cell_for.get, re.findall(r"\w+", code))), None)
