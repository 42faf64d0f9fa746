"""The instructor's options. The folder keeps them from run to run, until they are forgotten."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.phrases import suggestion
from autograder.exercise.model import MOST_POINTS, Exercise

COURSE_FILES = ("gradebook", "people", "policy")  # The store keeps a copy of each.
FORGETTABLE = ("overrides", "policy", "people", "gradebook", "points", "drop", "updates")


@dataclass(frozen=True, slots=True)
class Options:
    kit: Path | None = None
    overrides: tuple[Path, ...] = ()
    policy: Path | None = None
    people: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    bonus_worth: float | None = None
    points: Mapping[str, float] = field(default_factory=dict)  # From --points, by criterion id.
    drop: tuple[str, ...] = ()

    @property
    def course_files(self) -> dict[str, Path]:
        return {name: path for name in COURSE_FILES if (path := getattr(self, name))}

    @property
    def files(self) -> list[Path]:
        return [*self.overrides, *self.course_files.values()]

    @property
    def given(self) -> dict[str, object]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: value for name, value in values if value or value == 0}

    def absolute(self) -> "Options":
        """With absolute paths, so that a later run finds the files from any folder."""
        resolved = replace(self, overrides=tuple(path.resolve() for path in self.overrides))
        return resolved.with_paths(Path.absolute)

    def with_paths(self, change: Callable[[Path], Path]) -> "Options":
        paths = {n: change(v) for n, v in self.given.items() if isinstance(v, Path)}
        overrides = tuple(dict.fromkeys(map(change, self.overrides)))
        return replace(self, **paths, overrides=overrides)  # type: ignore[arg-type]

    def without(self, names: Collection[str]) -> "Options":
        gone = {*names, *(("column", "bonus_worth") if "gradebook" in names else ())}
        return Options(**{n: v for n, v in self.given.items() if n not in gone})  # type: ignore[arg-type]

    def over(self, earlier: "Options") -> "Options":
        """These options on top of `earlier`. An overrides file that is given again moves last."""
        others = (each for each in earlier.overrides if each not in self.overrides)
        still_dropped = (each for each in earlier.drop if each not in self.points)
        return replace(
            replace(earlier, **self.given),  # type: ignore[arg-type]
            overrides=(*others, *self.overrides),
            points={**earlier.points, **self.points},
            drop=tuple(dict.fromkeys((*still_dropped, *self.drop))),
        )

    def weighted(self, rubric: Exercise) -> Exercise:
        """Apply --points and --drop, for scoring. Dropped criteria are still judged."""
        ids = [criterion.id for criterion in rubric.criteria]
        for flag, names in (("--points", self.points), ("--drop", self.drop)):
            for name in (name for name in names if name not in ids):
                advice = suggestion(str(name), ids) or f" (it has {', '.join(ids)})"
                raise UsageError(f"{flag}: {rubric.name} has no criterion `{name}`{advice}.")
        for name, points in self.points.items():
            if not isinstance(points, int | float) or not 0 <= points <= MOST_POINTS:
                raise UsageError(f"--points: give {name} a number from 0 to {MOST_POINTS:,}.")
        criteria = tuple(
            replace(each, points=float(self.points.get(each.id, each.points)))
            for each in rubric.criteria
            if each.id not in self.drop
        )
        exercise = replace(rubric, criteria=criteria)
        if not (exercise.points_possible or criteria == rubric.criteria):  # A tutorial has none.
            raise UsageError("--drop and --points leave nothing that is worth any points.")
        return exercise
