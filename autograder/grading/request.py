"""What one call of `grade` asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.base.errors import UsageError
from autograder.results.store.options import FORGETTABLE, Options

Progress = Callable[[int, int], object]  # Called with the number judged so far, and the total.


@dataclass(frozen=True, slots=True)
class Request:
    """The arguments of `grade`. An impossible combination raises `UsageError`."""

    paths: tuple[Path, ...] = ()  # If empty, the work stored in `out` is graded again.
    exercise: str | None = None
    out: Path | None = None
    options: Options = Options()
    forget: tuple[str, ...] = ()
    take_as: Literal["single", "class"] | None = None
    is_update: bool = False
    is_fresh: bool = False
    jobs: int | None = None
    only_changed: bool = False  # Reuse verdicts even after a time-out or a grader upgrade.

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UsageError("--jobs must be 1 or more.")
        if self.take_as not in (None, "single", "class"):
            raise UsageError(f'take_as must be "single", "class" or None, not {self.take_as!r}.')
        for name in (name for name in self.forget if name not in FORGETTABLE):
            raise UsageError(f"--forget takes {', '.join(FORGETTABLE)}, and not `{name}`.")
        if not self.paths and (self.is_update or self.take_as or not self.out):
            raise UsageError("There is nothing to grade: give the PATH of the work.")
        if self.options.gradebook and not self.out:
            raise UsageError("A gradebook needs an output folder for its filled-in copy.")
        if self.is_update and not self.out:
            raise UsageError("An update needs the output folder of the earlier run.")

    @property
    def is_download(self) -> bool:
        """Whether the paths replace the whole class, rather than update some students."""
        return bool(self.paths) and not self.is_update
