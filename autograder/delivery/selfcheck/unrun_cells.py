"""A star that fails only because an earlier cell was never run is waiting, and not lost."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.base.records import Outcome, SourceFile
from autograder.delivery.selfcheck.kernel_cells import Run, Saved, provided
from autograder.delivery.selfcheck.standing import Progress, Standing, State
from autograder.exercise.model import Exercise


class UnrunCells:
    def __init__(self, exercise: Exercise, runs: Sequence[Run], saved: Saved, source: SourceFile) -> None:
        self._exercise, self._lines = exercise, source.text.split("\n")
        # With no saved file to look at, the notebook is taken to be as it was handed out.
        stubs = [Run(0, stub.text) for stub in exercise.stubs]
        cells = saved.never_run(runs) if saved.cells else stubs
        known = set[str]().union(*(provided(run.source) for run in runs))
        self._cell_for = {
            name: cell for cell in reversed(cells) for name in provided(cell.source) - known
        }

    def applied_to(self, progress: Progress) -> Progress:
        return replace(progress, standings=tuple(map(self._waiting, progress.standings)))

    def to_run_for(self, standings: Sequence[Standing]) -> list[Run]:
        cells = (cell for each in standings if each.waiting_on for cell in self._behind(each))
        return list(dict.fromkeys(cells))

    def _waiting(self, standing: Standing) -> Standing:
        cell = self._cell_of_unknown_name(standing)
        if standing.state is not State.LOST or not cell:
            return standing
        others = (each for each in self._exercise.criteria if each != standing.criterion)
        earlier = tuple(each for each in others if provided(cell.source) & set(each.targets))
        return replace(standing, state=State.WAITING, waiting_on=earlier) if earlier else standing

    def _behind(self, standing: Standing) -> Iterator[Run]:
        names = (name for each in standing.waiting_on for name in each.targets)
        yield from filter(None, map(self._cell_for.get, names))

    def _cell_of_unknown_name(self, standing: Standing) -> Run | None:
        """The cell that was never run and defines a name in the line where the code crashed."""
        crash = standing.result.findings if standing.result.outcome is Outcome.CRASHED else ()
        code = " ".join(self._lines[each.line - 1] for each in crash if each.line)
        return next(filter(None, map(self._cell_for.get, re.findall(r"\w+", code))), None)
