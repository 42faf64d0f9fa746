"""What the instructor chose when making the zip."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from autograder.exercise.model import Criterion, Exercise

FILE_NAME = "settings.json"


@dataclass(frozen=True, slots=True)
class BundleSettings:
    exercise: str
    visibility: str = ""  # For every criterion, whatever the rubric says.
    bonus_worth: float = 0.0
    # Below Gradescope's default limits (10 minutes, 768 MB), above which it shows no feedback.
    most_seconds: float = 420
    most_megabytes: int = 730

    @classmethod
    def read(cls, source: Path) -> "BundleSettings":
        return cls(**json.loads((source / FILE_NAME).read_bytes()))

    def visibility_of(self, criterion: Criterion) -> str:
        """By default results are hidden, so students cannot probe the tests by resubmitting."""
        return self.visibility or criterion.visibility or "after_published"

    def shows_all_at_once(self, exercise: Exercise) -> bool:
        return all(self.visibility_of(each) == "visible" for each in exercise.criteria)

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"
