"""A made-up class: copies of the solution, with known mistakes and typical student habits."""

import ast
import itertools
import os
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import SourceFile
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import Mistake, read_mistakes, read_reference
from autograder.exercise.model import Exercise, is_test_file
from autograder.source.definitions import module_name

MAX_STUDENTS = 20_000
_TRAITS = "Amber Brisk Calm Dapper Eager Frosty Gentle Hasty Jolly Lucky Mellow Nimble Plucky Quiet"
_ANIMALS = "Badger Crane Dingo Ferret Gecko Heron Ibis Koala Lemur Marmot Newt Otter Puffin Walrus"
Files = Sequence[SourceFile]


def make_sample_class(
    folder: str | os.PathLike[str],
    students: int = 30,
    exercise: str | None = None,
    *,
    seed: int = 21,
    kit: str | os.PathLike[str] | None = None,
) -> str:
    """Write a folder per student into a new or empty folder, and give the exercise's name."""
    folder, chosen_kit = Path(folder), Kit.at(kit)
    check_request(folder, students)
    if exercise:
        task = chosen_kit.exercise(exercise)
    else:
        task = max(chosen_kit.exercises(), key=lambda each: len(each.criteria))
    if task.notebook:
        raise UsageError(f"{task.name} is a notebook, and a sample class is made of modules.")
    for student, files in sample_class(task, students, seed):
        (folder / student).mkdir(parents=True)
        for file in files:
            (folder / student / file.path).write_text(file.text, encoding="utf-8")
    return task.name


def check_request(folder: Path, students: int) -> None:
    if not 1 <= students <= MAX_STUDENTS:
        raise UsageError(f"A sample class has from 1 to {MAX_STUDENTS:,} students.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty; a sample class needs a folder of its own.")


def is_made_up(name: str) -> bool:
    trait, animal, *_ = *name.split(), "", ""
    return trait in _TRAITS.split() and animal in _ANIMALS.split()


def sample_class(exercise: Exercise, students: int, seed: int) -> Iterator[tuple[str, Files]]:
    """No two submissions are the same, and a larger class begins with a smaller one."""
    generator = random.Random(seed)
    reference, mistakes = read_reference(exercise), list(read_mistakes(exercise))
    generator.shuffle(mistakes)
    for student in itertools.islice(_names(generator), students):
        files = _with_mistakes(reference, mistakes, generator)
        if generator.random() < 0.1:
            done = generator.randrange(len(files))
            files = [*files[:done], *exercise.stubs[done:]]
        if generator.random() < 0.15 and not exercise.scripts:
            files = _in_one_file(files, exercise)
        if generator.random() < 0.15:
            files = _in_camel_case(files, exercise)
        extra = '\n\ninput("Press Enter to finish")\n' if generator.random() < 0.08 else ""
        extra *= files[0].path not in exercise.scripts
        signed = [SourceFile(file.path, f"# By {student}\n{file.text}") for file in files]
        yield student, [SourceFile(signed[0].path, signed[0].text + extra), *signed[1:]]


def _names(generator: random.Random) -> Iterator[str]:
    names = [" ".join(pair) for pair in itertools.product(_TRAITS.split(), _ANIMALS.split())]
    generator.shuffle(names)
    yield from names
    yield from (f"{name} {number}" for number in itertools.count(2) for name in names)


def _with_mistakes(files: Files, mistakes: Sequence[Mistake], generator: random.Random) -> Files:
    """As in a real class, a few mistakes are far more common than the rest."""
    count = generator.choices([0, 1, 2, 3], [30, 40, 20, 10])[0] if mistakes else 0
    weights = [1 / rank for rank in range(2, len(mistakes) + 2)]
    for mistake in dict.fromkeys(generator.choices(mistakes, weights, k=count) if count else ()):
        if mistake.applies_to(files):
            files = mistake.apply(files)
    return files


def _in_one_file(files: Files, exercise: Exercise) -> Files:
    modules = {module_name(stub) for stub in exercise.stubs}
    try:
        trees = [ast.parse(file.text) for file in files]
    except SyntaxError:
        return files
    parts = []
    for file, tree in zip(files, trees, strict=True):
        lines = file.text.split("\n")
        for node in reversed(tree.body):
            if isinstance(node, ast.Import) and any(name.name in modules for name in node.names):
                return files
            if isinstance(node, ast.ImportFrom) and node.module in modules:
                del lines[node.lineno - 1 : node.end_lineno]
        parts.append("\n".join(lines))
    return [SourceFile("homework.py", "\n\n".join(parts))]


def _in_camel_case(files: Files, exercise: Exercise) -> Files:
    modules = {module_name(file) for file in files if not is_test_file(file)}
    judged = {name.rpartition(".")[2] for each in exercise.criteria for name in each.judges}
    names = {name for name in judged - modules if name.islower() and not name.startswith("_")}

    def respell(word: re.Match[str]) -> str:
        first, *rest = word[0].split("_")
        return first + "".join(map(str.capitalize, rest)) if word[0] in names else word[0]

    return [SourceFile(file.path, re.sub(r"\w+", respell, file.text)) for file in files]
