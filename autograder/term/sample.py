"""A made-up term: one sample class over every exercise of a kit, with late and missing work."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

from autograder.authoring.sample_class import check_request, sample_class
from autograder.exercise.kit import Kit

_FIRST_DUE = datetime(2026, 3, 9, 23, 59)
_RULES = 'timezone = "Europe/Berlin"\npenalty_per_day = 0.1\nslip_days = 3\ndrop_lowest = 1\n'


def sample_term(file: Path, students: int, kit: Path | None = None) -> None:
    """Write the term's file, and the submissions beside it."""
    check_request(folder := file.parent, students)
    folder.mkdir(parents=True, exist_ok=True)
    chance, names, text = random.Random(21), list[str](), ""
    exercises = [each for each in Kit.at(kit).exercises() if not each.notebook][::-1]
    for week, exercise in enumerate(exercises):
        work = list(sample_class(exercise, students, 21 + week))
        due = _FIRST_DUE + timedelta(7 * week)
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
    top += _RULES + "".join(f'\n[extra_days]\n"{name}" = 2\n' for name in names[:1])
    file.write_text(top + text, encoding="utf-8")
