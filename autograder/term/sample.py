"""A made-up term: one sample class over every exercise of a kit, with late and missing work."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

from autograder.authoring.sample_class import MAX_STUDENTS, sample_class
from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS
from autograder.exercise.kit import Kit
from autograder.term.outputs import term_file_of
from autograder.term.term_file import DEFAULT_FILE

_FIRST_DUE = datetime(2026, 3, 9, 23, 59)
_RULES = 'timezone = "Europe/Berlin"\npenalty_per_day = 0.1\nslip_days = 3\ndrop_lowest = 1\n'


def sample_term(folder: Path, out: Path, students: int, kit: Path | None = None) -> Path:
    """Write the submissions and the term's file, unless an earlier demo has. Gives that file."""
    file, earlier = folder / DEFAULT_FILE, term_file_of(out)
    if earlier == file.resolve() and file.exists():
        say(f"{folder} holds a sample already. For a new one, choose another --out.")
        return file
    if earlier or (out / RESULTS).exists():
        raise UsageError(f"{out} holds other results: choose another --out for the sample term.")
    if not 1 <= students <= MAX_STUDENTS:
        raise UsageError(f"A sample class has from 1 to {MAX_STUDENTS:,} students.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty; a sample term needs a folder of its own.")
    chance, names, text = random.Random(21), list[str](), ""
    exercises = sorted(Kit.at(kit).exercises(), key=lambda each: each.name, reverse=True)
    for week, exercise in enumerate(exercises):
        work, due = (
            list(sample_class(exercise, students, 21 + week)),
            _FIRST_DUE + timedelta(7 * week),
        )
        names = names or [name for name, _ in work]
        text += f'\n[[homework]]\nexercise = "{exercise.name}"\n'
        text += f'submissions = "downloads/{exercise.name}"\ndue = {due.isoformat()}\n'
        text += "weight = 2\n" * (week == len(exercises) - 1) + "\n[homework.handed_in]\n"
        for place, (student, (author, files)) in enumerate(zip(names, work, strict=True)):
            if week and place and chance.random() < 0.06:
                continue
            (own := folder / "downloads" / exercise.name / student).mkdir(parents=True)
            for each in files:
                (own / each.path).write_text(each.text.replace(author, student), encoding="utf-8")
            hours = chance.randint(1, 70) if chance.random() < 0.2 else -chance.randint(1, 48)
            text += f'"{student}" = {(due + timedelta(hours=hours)).isoformat()}\n'
    top = f"kit = {json.dumps(kit.resolve().as_posix(), ensure_ascii=False)}\n" if kit else ""
    top += f'{_RULES}\n[extra_days]\n"{names[0]}" = 2\n'
    file.write_text(top + text, encoding="utf-8")
    return file
