"""Search the given paths for a class, through any folders and archives around it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.intake.candidates import Candidates
from autograder.intake.clutter import contents_of
from autograder.intake.filenames import names_a_class, names_a_section
from autograder.intake.handins import PLAIN, FoundClass, HandIn
from autograder.intake.items import Folder, Item, is_code, is_container, stem_of, tidy
from autograder.intake.owners import by_student, only_student_in, resembles_any
from autograder.intake.sites import read_site
from autograder.intake.student_evidence import (
    SAMPLE,
    has_work,
    is_personal,
    is_student,
    look_like_students,
    owner_of,
    students_among,
    two_answer_one_task,
    without_owner,
)

_MOST_SEARCHED = 60  # How many folders and archives are searched for a class inside.
_MOST_VERSIONS = 7  # A folder with more answers to one task holds a class, whatever its name.


def by_owner(named: Mapping[Path, Item], candidates: Candidates) -> list[Item]:
    """In `class/*/folds.py` and `submitted/*/ps1`, the folders above tell whose work it is."""
    counts = Counter(item.name for item in named.values())
    if not any(
        counts[item.name] > 1
        and (not is_personal(item, candidates) or (len(counts) == 1 and len(named) > 2))
        for item in named.values()
    ):
        return list(named.values())
    folders: dict[Path, list[Item]] = defaultdict(list)
    for path, item in named.items():
        folders[path.parent].append(item)
    return [
        Folder(tidy(path.name), partial(_copies, own), posixpath.dirname(own[0].path))
        for path, own in folders.items()
    ]


def _copies(items: list[Item]) -> list[Item]:
    return [replace(item) for item in items]


def find_class(named: list[Item], candidates: Candidates) -> FoundClass | None:
    """The class that the paths on the command line hold, if they hold one."""
    return _class_of("", named, candidates, _MOST_SEARCHED * len(named))


def as_class(named: list[Item], candidates: Candidates) -> FoundClass:
    """Treat the items as students, after going into any single folders that wrap them."""
    items = named
    for level in range(_MOST_SEARCHED):
        containers = list(filter(is_container, items))
        if len(containers) != 1 or any(map(is_code, items)):
            break
        inside = contents_of(containers[0], is_download=True)
        people = [item for item in inside if is_personal(item, candidates)]
        if not (inside and (level == 0 or people[1:] or names_a_class(stem_of(containers[0])))):
            break
        items = inside
    students = students_among(items, candidates)
    return by_student(items, students or list(filter(is_code, items)), candidates)


def _class_of(
    name: str, items: list[Item], candidates: Candidates, allowance: int
) -> FoundClass | None:
    if download := read_site(name, items, candidates):
        return download
    inner = _inner_classes(items, candidates, allowance)
    sections = _sections(inner, items, candidates)
    if sections:
        return _merged(sections, items, candidates)
    is_twice = two_answer_one_task(items, candidates)
    may_be_class = is_twice or look_like_students(name, items, candidates)
    if may_be_class and (students := students_among(items, candidates)):
        found = by_student(items, students, candidates)
        owner = name if candidates.is_personal(name) else ""
        names = (without_owner(each, owner) for each in found.names)
        people = sum(bool(each) and candidates.is_personal(each) for each in names)
        is_certain = is_twice and (people > 1 or len(found.names) > 3)
        if owner and all(each.isdigit() and len(each) < 3 for each in found.names):
            is_certain = False  # These may be the numbers of one student's attempts.
        return replace(found, is_certain=is_certain or len(students) > SAMPLE)
    if len(inner) == 1 and not has_work(set(items) - set(inner), candidates):
        return _merged(inner, items, candidates)
    return None


def _sections(
    inner: dict[Item, FoundClass], items: list[Item], candidates: Candidates
) -> dict[Item, FoundClass]:
    """The inner classes, except those that may be one student's folder of versions."""
    sections = {item: found for item, found in inner.items() if found.is_certain}
    rest = [item for item in items if item not in sections]
    if not sections:
        return {}
    if any(is_container(item) and is_personal(item, candidates) for item in rest) or has_work(
        rest, candidates
    ):
        return {
            item: found
            for item, found in sections.items()
            if not is_personal(item, candidates)
            or len(found.names) > (_MOST_VERSIONS if found.layout == PLAIN else 1)
        }
    are_students = len({owner_of(item) for item in sections}) > 1 and all(
        found.layout == PLAIN
        and len(found.names) < 4
        and is_personal(item, candidates)
        and not names_a_section(item.name)
        for item, found in sections.items()
    )
    return {} if are_students else sections


def _inner_classes(
    items: list[Item], candidates: Candidates, allowance: int
) -> dict[Item, FoundClass]:
    containers = list(filter(is_container, items))
    classes = {}
    for item in containers if len(containers) <= allowance else ():
        share = allowance // len(containers) - 1
        is_alone = share > _MOST_SEARCHED // 2  # Not one of several in a folder.
        inside = contents_of(item, is_download=is_alone)
        if found := _class_of(stem_of(item), inside, candidates, share):
            classes[item] = found
    return classes


def _merged(
    inner: Mapping[Item, FoundClass], items: list[Item], candidates: Candidates
) -> FoundClass:
    """The classes inside some items, and the further students beside them."""
    hand_ins: list[HandIn] = []
    for item, found in inner.items():
        # A single folder or zip around the class must not change the ids.
        prefix = f"{item.name}/" if len(inner) > 1 else ""
        earlier = {each.student: each.person for each in hand_ins if not each.origin.site}
        shared = len(found.names & earlier.keys()) if found.layout == PLAIN else 0
        # Sections may share a name or two. With most names in common, it is one class twice.
        people = earlier if shared > max(1, len(found.names) // 2) else {}
        hand_ins += [
            replace(each, place=prefix + each.place, person=people.get(each.student, each.person))
            for each in found.hand_ins
        ]
    rest = [only_student_in(item, candidates) for item in items if item not in inner]
    students = [
        item
        for item in rest
        if is_personal(item, candidates)
        and is_student(item, candidates)
        and not resembles_any(item, hand_ins, candidates)
    ]
    layouts = {found.layout for found in inner.values()}
    return FoundClass(
        by_student(rest, students, candidates).hand_ins + hand_ins,
        {path: reason for found in inner.values() for path, reason in found.clutter.items()},
        layouts.pop() if len(layouts) == 1 else PLAIN,
        all(found.is_certain for found in inner.values()),
        max(found.doubt for found in inner.values()),
    )
