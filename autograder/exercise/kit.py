"""A kit: a folder with `exercises/` and `solutions/`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.exercise.model import Exercise
from autograder.exercise.rubric import read_exercise

PACKAGE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True, slots=True)
class Kit:
    root: Path

    @classmethod
    def at(cls, root: str | os.PathLike[str] | None = None) -> "Kit":
        """The kit in `root`, or else the built-in one: inside a wheel, or beside a checkout."""
        if root is None:
            return cls(PACKAGE / "kit" if (PACKAGE / "kit").is_dir() else PACKAGE.parent)
        kit = cls(Path(root).resolve())
        if not kit.names:
            raise UsageError(f"{root} is not a kit: it has no exercises/NAME/rubric.toml.")
        return kit

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("exercises/*/rubric.toml"))

    def exercise(self, name: str) -> Exercise:
        if name not in self.names:
            raise UsageError(f"There is no exercise {name!r}; choose {', '.join(self.names)}.")
        return read_exercise(self.root / "exercises" / name, self.root / "solutions" / name)

    def exercises(self) -> list[Exercise]:
        return [self.exercise(name) for name in self.names]

    def readable_exercises(self) -> Iterator[Exercise]:
        """Skip any exercise whose rubric is broken."""
        for name in self.names:
            with suppress(UsageError):
                yield self.exercise(name)
