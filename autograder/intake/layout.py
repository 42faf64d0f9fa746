"""Search the given paths for a class, through any folders and archives around it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.intake.archives import open_archive
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import contents_of
from autograder.intake.filenames import names_a_class
from autograder.intake.handins import PLAIN, Class, HandIn
from autograder.intake.items import (
    File,
    Folder,
    Item,
    is_code,
    is_container,
    kind_of,
    stem_of,
    tidy,
)
from autograder.intake.sites import read_site
from autograder.intake.size_limits import Unreadable
from autograder.intake.student_evidence import (
    SAMPLE,
    answer_twice,
    has_work,
    is_personal,
    is_student,
    look_like_students,
    owner_of,
)

_REACH = 60  # How many folders and archives are searched for a class inside.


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
    return [Folder(tidy(path.name), own.copy) for path, own in folders.items()]


def find_class(named: list[Item], candidates: Candidates) -> Class | None:
    """The class that the paths on the command line hold, if they hold one."""
    return _class_of("", named, candidates, _REACH * len(named))


def insist_on_class(named: list[Item], candidates: Candidates) -> Class:
    """Take the items for students, once the folders around them are peeled off."""
    items = named
    for level in range(_REACH):
        containers = list(filter(is_container, items))
        if len(containers) != 1 or any(map(is_code, items)):
            break
        inside = _inside(containers[0], is_download=True)
        people = [item for item in inside if is_personal(item, candidates)]
        if not (inside and (level == 0 or people[1:] or names_a_class(stem_of(containers[0])))):
            break
        items = inside
    students = [item for item in items if is_student(item, candidates)]
    return _one_each(items, students or list(filter(is_code, items)), candidates)


def sole_student(item: Item, candidates: Candidates) -> Item:
    """`submissions/ada` is Ada's, also when the path names `submissions`."""
    if is_container(item) and names_a_class(stem_of(item)):
        inside = _inside(item, is_download=True)
        if len(inside) == 1 and is_personal(inside[0], candidates):
            return inside[0]
    return item


def _class_of(name: str, items: list[Item], candidates: Candidates, reach: int) -> Class | None:
    if download := read_site(name, items, candidates):
        return download
    inner = _inner_classes(items, candidates, reach)
    sections = {item: found for item, found in inner.items() if found.is_certain}
    if sections and has_work(set(items) - set(sections), candidates):
        # Beside other work, a folder with several versions in it is one student's.
        sections = {
            item: found
            for item, found in sections.items()
            if names_a_class(stem_of(item))
            or len(found.hand_ins) >= (4 if found.layout == PLAIN else 2)
        }
    if sections:
        return _merged(sections, items, candidates)
    is_certain = answer_twice(items, candidates)
    if is_certain or look_like_students(items, candidates):
        students = [item for item in items if is_student(item, candidates)]
        found = _one_each(items, students, candidates)
        return replace(found, is_certain=is_certain or len(students) > SAMPLE)
    if len(inner) == 1 and not has_work(set(items) - set(inner), candidates):
        return _merged(inner, items, candidates)
    return None


def _inner_classes(items: list[Item], candidates: Candidates, reach: int) -> dict[Item, Class]:
    containers = list(filter(is_container, items))
    classes = {}
    for item in containers if len(containers) <= reach else ():
        share = reach // len(containers) - 1
        inside = _inside(item, is_download=share > _REACH // 2)  # Not one of several in a folder.
        if found := _class_of(stem_of(item), inside, candidates, share):
            classes[item] = found
    return classes


def _inside(item: Item, *, is_download: bool) -> list[Item]:
    if isinstance(item, Folder):
        return contents_of(item)
    try:
        return contents_of(open_archive(item, is_download=is_download)[0])
    except Unreadable:
        return []


def _one_each(items: list[Item], students: list[Item], candidates: Candidates) -> Class:
    # `ada_folds.py` and `ada_parsing.py` are one student's, and so are `ada.py` and `ada.pdf`.
    parts: dict[str, list[Item]] = defaultdict(list)
    for item in filter(is_code, students):
        parts[candidates.without_stub_name(stem_of(item))].append(item)
    hand_ins = [
        HandIn(owner, tuple(own), place=owner)
        for owner, own in parts.items()
        if len({owner_of(item) for item in own}) > 1
    ]
    taken = {item for hand_in in hand_ins for item in hand_in.items}
    with_code = {stem_of(item) for item in students if kind_of(item) != "document"}
    for item in students:
        if item not in taken and (kind_of(item) != "document" or stem_of(item) not in with_code):
            hand_ins.append(HandIn(stem_of(item), (item,), place=item.name))
            taken.add(item)
    return Class(hand_ins, [item.name for item in items if item not in taken])


def _merged(inner: Mapping[Item, Class], items: list[Item], candidates: Candidates) -> Class:
    """The classes inside some items, and whatever lies beside them."""
    rest = [item for item in items if item not in inner]
    people = [item for item in rest if is_personal(item, candidates)]
    beside = _one_each(rest, [item for item in people if is_student(item, candidates)], candidates)
    hand_ins, strays = beside.hand_ins, beside.strays
    unpacked = {item.name for item in inner if isinstance(item, Folder)}
    for item, found in inner.items():
        if isinstance(item, File) and stem_of(item) in unpacked:
            strays.append(item.name)
            continue
        # One wrapper more or less changes no id.
        prefix = f"{item.name}/" if len(inner) > 1 else ""
        hand_ins += [replace(each, place=prefix + each.place) for each in found.hand_ins]
        strays += [prefix + stray for stray in found.strays]
    layouts = {found.layout for found in inner.values()}
    is_certain = all(found.is_certain for found in inner.values())
    doubt = max(found.doubt for found in inner.values())
    return Class(hand_ins, strays, layouts.pop() if len(layouts) == 1 else PLAIN, is_certain, doubt)
