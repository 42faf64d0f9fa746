"""nbgrader: `submitted/<student id>/<assignment>/`, with a `timestamp.txt` if it was collected."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from autograder.base.decoding import decode
from autograder.base.name_folding import squashed
from autograder.base.records import Origin
from autograder.intake import size_limits
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import SITE_FILE, contents_of
from autograder.intake.contents import sources_in
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import File, Folder, Item
from autograder.intake.sites.timestamps import time_and_zone
from autograder.intake.size_limits import Unreadable
from autograder.intake.student_evidence import has_work

_COURSE = {"source", "release", "autograded", "gradebook.db", "nbgrader_config.py"}
_ALSO_IN_COURSE = {"feedback", "solution"}
_TIMESTAMP = "timestamp.txt"
_SAMPLE = 10


def read(name: str, items: list[Item], candidates: Candidates) -> FoundClass | None:
    folders = {item.name: item for item in items if isinstance(item, Folder)}
    if "submitted" in folders and any(item.name in _COURSE for item in items):
        found = read("submitted", contents_of(folders["submitted"]), candidates)
        own = {item.path: SITE_FILE for item in items if item.name in _COURSE | _ALSO_IN_COURSE}
        return found and replace(found, clutter=found.clutter | own)
    is_named = name == "submitted" and any(map(candidates.is_personal, folders))
    # One student's own folder, given by itself, is no class.
    if not (is_named or (name and any(map(_was_collected, islice(folders.values(), 3))))):
        return None
    students = [(item, contents_of(item)) for item in items if isinstance(item, Folder)]
    assignments: dict[str, list[Folder]] = defaultdict(list)
    for _, inside in students:
        for item in inside:
            if isinstance(item, Folder):
                assignments[item.name].append(item)
    # An ordinary class folder may be called `submitted` too. It has files outside assignments.
    loose = sum(any(isinstance(item, File) for item in inside) for _, inside in students)
    is_shared = len(students) == 1 or any(len(each) > 1 for each in assignments.values())
    if not assignments or not is_shared or 2 * loose > len(students):
        return None
    fitting = _matching_assignments(assignments, candidates)
    clutter = {
        folder.path: "another assignment"
        for assignment, each in assignments.items()
        for folder in each
        if assignment not in fitting and (each[1:] or not has_work([folder], candidates))
    }
    hand_ins = [_hand_in(student.name, inside, fitting, clutter) for student, inside in students]
    # A folder that only a few students have was made by them, and is not a second assignment.
    usual = {each for each in fitting if 4 * len(assignments[each]) > len(assignments[fitting[0]])}
    doubt = ""
    if any(sum(item.name in usual for item in inside) > 1 for _, inside in students):
        advice = "choose with --exercise" if candidates.exercises[1:] else "grade submitted/*/NAME"
        doubt = f"There are several assignments ({', '.join(sorted(usual))}): {advice}."
    return FoundClass(hand_ins, clutter, "an nbgrader folder", doubt=doubt)


def _was_collected(student: Folder) -> bool:
    assignments = [item for item in contents_of(student)[:_SAMPLE] if isinstance(item, Folder)]
    return any(item.name == _TIMESTAMP for each in assignments for item in contents_of(each))


def _matching_assignments(
    assignments: dict[str, list[Folder]], candidates: Candidates
) -> list[str]:
    """The assignments with work for an exercise, commonest first, or the one named after it."""
    if len(assignments) == 1:
        return list(assignments)
    exercises = {squashed(exercise.name) for exercise in candidates.exercises}
    scores: Counter[str] = Counter()
    for name, folders in assignments.items():
        tasks = [candidates.mentions(sources_in(each, candidates)) for each in folders[:_SAMPLE]]
        scores[name] = max(map(len, tasks))
    # One name in common, such as `main`, does not make an assignment ours.
    fitting = [name for name, score in scores.items() if score >= min(3, max(scores.values()))]
    named = [name for name in assignments if squashed(name) in exercises]
    if len(named) == 1 and (len(exercises) == 1 or set(fitting) <= set(named)):
        return named
    return sorted(fitting, key=lambda name: (-len(assignments[name]), name))


def _hand_in(
    student: str, inside: list[Item], fitting: list[str], clutter: dict[str, str]
) -> HandIn:
    folders = {item.name: item for item in inside if isinstance(item, Folder)}
    assignment = next((name for name in fitting if name in folders), fitting[0])
    folder = folders.get(assignment)
    items = contents_of(folder) if folder else []
    time = zone = ""
    for item in items:
        if item.name == _TIMESTAMP and isinstance(item, File):
            clutter[item.path] = SITE_FILE
            with suppress(Unreadable):
                time, zone = time_and_zone(decode(item.read(size_limits.KB)))
    return HandIn(
        student=student,
        items=tuple(item for item in items if item.name != _TIMESTAMP),
        place=student,
        person=(student,),
        origin=Origin("nbgrader", student, attempt=time, assignment=assignment, zone=zone),
        problem="" if folder else f"Nothing was handed in: there is no folder {assignment}.",
    )
