"""The instructor's answers about the input, which every run into the output folder applies."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.input_ledger import Answer
from autograder.base.output_names import ANSWERS
from autograder.base.packing import write_whole


@dataclass(frozen=True, slots=True)
class SavedAnswer:
    exercise: str
    path: str
    question: str
    answer: Answer
    inputs: str = ""  # The names of the run's paths, if `path` is empty and so means all of them.


def names_of(inputs: Sequence[Path]) -> str:
    return "/".join(sorted(Path(os.path.abspath(path)).name for path in inputs))


def read_answers(out: Path) -> list[SavedAnswer]:
    """Oldest first."""
    path = out / ANSWERS
    if not os.path.isfile(path):
        return []
    try:
        stored = json.loads(path.read_bytes())
        answers = (SavedAnswer(**{**each, "answer": Answer(**each["answer"])}) for each in stored)
        return list(dict.fromkeys(answers))  # This also refuses a list in the place of a text.
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"Cannot read the answers in {path}: move it away, and answer again in `grade review`."
        ) from error


def write_answers(out: Path, answers: Sequence[SavedAnswer]) -> None:
    write_whole(out / ANSWERS, json.dumps(list(map(asdict, answers)), indent=1).encode())


def applying_to(
    saved: Sequence[SavedAnswer], exercise: str | None, inputs: Sequence[Path]
) -> dict[str, Answer]:
    """By path. While the exercise is not known, that of the latest answer is the best guess."""
    return {
        each.path: each.answer
        for each in saved
        if each.exercise == (exercise or saved[-1].exercise)
        and each.inputs in ("", names_of(inputs))
    }
