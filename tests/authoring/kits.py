"""A kit on disk that a test can change."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from autograder.cli import main
from autograder.exercise.kit import Kit

PANTRY = Path(__file__).with_name("kit")


@dataclass(frozen=True)
class Draft:
    root: Path
    name: str

    @classmethod
    def started(cls, root):
        assert main(["new", "words", "--kit", str(root)]) == 0
        return cls(root, "words")

    @classmethod
    def pantry(cls, root):
        shutil.copytree(PANTRY, root)
        return cls(root, "pantry")

    @property
    def exercise(self):
        return Kit.at(self.root).exercise(self.name)

    def path(self, place):
        """`place` is such as `solutions/words.py`."""
        part, _, file = place.partition("/")
        return self.root / part / self.name / file

    def read(self, place):
        return self.path(place).read_text(encoding="utf-8")

    def write(self, place, text):
        self.path(place).write_text(text, encoding="utf-8")

    def append(self, place, text):
        self.write(place, (self.read(place) if self.path(place).exists() else "") + text)

    def replace(self, place, old, new):
        assert old in self.read(place)
        self.write(place, self.read(place).replace(old, new, 1))

    def run(self, *arguments):
        return main([*map(str, arguments), "--kit", str(self.root)])
