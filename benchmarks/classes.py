"""The classes that are graded, and their conversion to the forms that the peers need."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.authoring.sample_class import sample_class
from autograder.base.records import SourceFile
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise, loose
from autograder.source.definitions import module_name
from benchmarks.own_wording import in_own_words

Files = Sequence[SourceFile]
Class = Mapping[str, Files]  # By student.
Json = dict[str, Any]

EXERCISE: Exercise = Kit.at(None).exercise("twenty_one")
REFERENCE: Files = read_reference(EXERCISE)
SEED = 21
_SIBLING_IMPORT = re.compile(
    rf"^from ({'|'.join(map(module_name, EXERCISE.stubs))}) import .*\n", re.MULTILINE
)


def sample(students: int, exercise: Exercise = EXERCISE) -> Class:
    """The class of `grade demo`, but no two submissions have the same code."""
    chance = random.Random(SEED)
    return {
        student: [in_own_words(file, chance) for file in files]
        for student, files in sample_class(exercise, students, SEED)
    }


def with_endless_loop(files: Files, step: str = "pass") -> Files:
    """The loop is in Task 1's `sum_of`, which every function of a hand builds on."""
    endless = f"\n\ndef sum_of(numbers):\n    n = 0\n    while n >= 0:\n        {step}\n"
    home = EXERCISE.targets["sum_of"].module
    return [
        replace(file, text=re.sub(r"\n\ndef sum_of\(.*\n(?: .*\n)+", endless, file.text))
        if module_name(file) == home
        else file
        for file in files
    ]


def write_files(files: Files, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        (folder / file.path).write_text(file.text, encoding="utf-8")
    return folder


def write_class(students: Class, folder: Path) -> Path:
    for student, files in students.items():
        write_files(files, folder / student)
    return folder


def tidied(files: Files) -> Files:
    """With the sheet's spelling and no stray `input()`, on which a peer would give up early."""
    spelling = {loose(name): name for name in EXERCISE.targets}

    def tidy(text: str) -> str:
        text = re.sub(r"^input\(.*\)\n", "", text, flags=re.MULTILINE)
        return re.sub(r"\b[a-z]+[A-Z]\w*", lambda word: spelling.get(loose(word[0]), word[0]), text)

    return [replace(file, text=tidy(file.text)) for file in files]


def answer_cells(files: Files) -> list[str]:
    """A cell for each stub. Work that came as one file fills the first."""
    cells = [_SIBLING_IMPORT.sub("", file.text) for file in tidied(files)]
    return cells + [""] * (len(EXERCISE.stubs) - len(cells))


def code_cell(name: str, source: str, **metadata: Json) -> Json:
    empty: Json = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "id": name, "metadata": metadata, "source": source, **empty}


def notebook(cells: Sequence[Json]) -> Json:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
