"""The instructor's choices that turn verdicts into scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.phrases import suggestion
from autograder.base.records import Grade, Submission
from autograder.exercise.model import MOST_POINTS, Exercise
from autograder.results.course_setup import Course

COURSE_FILES = ("gradebook", "people", "policy")  # The output folder keeps a copy of each.


@dataclass(frozen=True, slots=True)
class RunOptions:
    kit: Path | None = None
    gradebook: Path | None = None
    people: Path | None = None
    policy: Path | None = None
    column: str | None = None
    bonus_worth: float | None = None
    points: Mapping[str, float] = field(default_factory=dict)  # In place of the rubric's, by id.
    drop: tuple[str, ...] = ()
    # The arguments that repeat the last full run and each update since, all but `--out`.
    calls: Sequence[Sequence[str]] = ()

    @property
    def course_files(self) -> list[Path]:
        return [path for kind in COURSE_FILES if (path := getattr(self, kind))]

    def with_call(
        self,
        paths: Sequence[Path],
        exercise: str | None,
        take_as: str | None,
        overrides: Sequence[Path],
        update: bool,
    ) -> "RunOptions":
        flags: list[tuple[str, object]] = [
            ("exercise", exercise),
            *((name, getattr(self, name)) for name in ("kit", *COURSE_FILES, "column")),
            ("bonus-worth", self.bonus_worth),
            *(("overrides", path) for path in overrides),
            *(("points", f"{name}={points}") for name, points in self.points.items()),
            *(("drop", name) for name in self.drop),
        ]
        call = [str(path.absolute()) for path in paths]
        call += [f"--{flag}" for flag in (take_as, update and "update") if flag]
        for flag, value in flags:
            if value or value == 0:
                call.append(f"--{flag}={value.absolute() if isinstance(value, Path) else value}")
        return replace(self, calls=[call])

    def over(self, earlier: "RunOptions") -> "RunOptions":
        """For an update: what is not given again stays as it was."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        given = {name: value for name, value in values.items() if value or value == 0}
        drop = (*(each for each in earlier.drop if each not in self.points), *self.drop)
        given.update(points={**earlier.points, **self.points}, drop=tuple(dict.fromkeys(drop)))
        calls = [*(each for each in earlier.calls if each not in self.calls), *self.calls]
        return replace(earlier, **{**given, "calls": calls})

    def updates_left_out(self, earlier_calls: Sequence[Sequence[str]]) -> Iterator[str]:
        """A warning, if this full run does not read the work that earlier updates brought."""
        read = [Path(word) for call in self.calls for word in call if not word.startswith("--")]
        updates = (call for call in earlier_calls if "--update" in call)
        paths = (Path(word) for call in updates for word in call if not word.startswith("--"))
        if names := [path.name for path in paths if not any(map(path.is_relative_to, read))]:
            yield (
                f"This run leaves out the work that --update had added ({', '.join(names)}):"
                " to keep it, pass it with --update again."
            )

    def open_course(self, exercise: Exercise, work: Iterable[Submission]) -> Course:
        return Course.open(
            exercise,
            list(work),
            gradebook=self.gradebook,
            people=self.people,
            policy=self.policy,
            column=self.column,
            bonus_worth=self.bonus_worth or 0.0,
        )

    def weighted(self, rubric: Exercise) -> Exercise:
        """The exercise as it is scored. It is judged whole: others may build on what is dropped."""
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
        if not exercise.points_possible:
            raise UsageError("--drop and --points leave nothing that is worth any points.")
        return exercise


def worth_of(exercise: Exercise) -> dict[str, float]:
    return {criterion.id: criterion.points for criterion in exercise.criteria}


def with_worth(grade: Grade, worth: Mapping[str, float]) -> Grade:
    """Without the criteria that `worth` lacks."""
    criteria = tuple(
        each
        if each.points_possible == worth[each.id]
        else replace(each, points_possible=worth[each.id])
        for each in grade.criteria
        if each.id in worth
    )
    return grade if criteria == grade.criteria else replace(grade, criteria=criteria)
