"""Tell a class from one student's folder, and find the students in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.intake.archives import open_archive
from autograder.intake.candidates import Candidates, Task
from autograder.intake.clutter import contents_of
from autograder.intake.contents import sources_in
from autograder.intake.filenames import as_copy, is_backup, names_a_class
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
from autograder.intake.limits import Unreadable
from autograder.intake.sites import read_site

_REACH = 60  # How many folders and archives are searched for a class inside.
_SAMPLE = 20  # How many of a folder's items are read to tell what it is.


def by_owner(named: Mapping[Path, Item], candidates: Candidates) -> list[Item]:
    """In `class/*/folds.py` and `submitted/*/ps1`, the folders above tell whose work it is."""
    counts = Counter(item.name for item in named.values())
    if not any(
        counts[item.name] > 1
        and (not _is_personal(item, candidates) or (len(counts) == 1 and len(named) > 2))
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
        people = [item for item in inside if _is_personal(item, candidates)]
        if not (inside and (level == 0 or people[1:] or names_a_class(stem_of(containers[0])))):
            break
        items = inside
    students = [item for item in items if _is_student(item, candidates)]
    return _one_each(items, students or list(filter(is_code, items)), candidates)


def sole_student(item: Item, candidates: Candidates) -> Item:
    """`submissions/ada` is Ada's, also when the path names `submissions`."""
    if is_container(item) and names_a_class(stem_of(item)):
        inside = _inside(item, is_download=True)
        if len(inside) == 1 and _is_personal(inside[0], candidates):
            return inside[0]
    return item


def _class_of(name: str, items: list[Item], candidates: Candidates, reach: int) -> Class | None:
    if download := read_site(name, items, candidates):
        return download
    inner = _inner_classes(items, candidates, reach)
    sections = {item: found for item, found in inner.items() if found.is_certain}
    if sections and _has_work(set(items) - set(sections), candidates):
        # Beside other work, a folder with several versions in it is one student's.
        sections = {
            item: found
            for item, found in sections.items()
            if names_a_class(stem_of(item))
            or len(found.hand_ins) >= (4 if found.layout == PLAIN else 2)
        }
    if sections:
        return _merged(sections, items, candidates)
    is_certain = _answer_twice(items, candidates)
    if is_certain or _look_like_students(items, candidates):
        students = [item for item in items if _is_student(item, candidates)]
        found = _one_each(items, students, candidates)
        return replace(found, is_certain=is_certain or len(students) > _SAMPLE)
    if len(inner) == 1 and not _has_work(set(items) - set(inner), candidates):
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


def _answer_twice(items: list[Item], candidates: Candidates) -> bool:
    """Whether two items answer one task, other than as one student's copies and drafts do."""
    rivals = [
        item
        for item in items
        if (is_code(item) or is_container(item)) and not is_backup(stem_of(item))
    ]
    is_workplace = any(_is_from_handout(item, candidates) for item in rivals)
    if is_workplace:
        rivals = [item for item in rivals if _is_personal(item, candidates)]
    owners = {_owner(item): item for item in rivals if not item.name.startswith("test_")}
    if len(rivals) > 1 and len({item.name for item in rivals}) == 1:
        return True  # Namesakes, named from different folders.
    seen: list[tuple[set[Task], set[Task]]] = []
    for item in list(owners.values())[:_SAMPLE] if len(owners) > 1 else ():
        sources = sources_in(item, candidates)
        answers = candidates.answers(sources)
        # Files named for people count even if their stubs are untouched.
        is_named_file = is_code(item) and _is_personal(item, candidates)
        stubs = candidates.mentions(sources) if is_named_file else set()
        enough = 2 if is_workplace and is_code(item) else 1  # Two scripts may each have a `main`.
        if any(len(answers & each) >= enough or len(stubs & bound) > 2 for each, bound in seen):
            return True
        seen.append((answers, stubs))
    return False


def _look_like_students(items: list[Item], candidates: Candidates) -> bool:
    """Whether there are folders named for people, however little work they hold."""
    people = [item for item in items if _is_personal(item, candidates)]
    only_documents = not any(is_code(item) or is_container(item) for item in items)
    owners = {
        _owner(item)
        for item in people
        if is_container(item) or (only_documents and kind_of(item) == "document")
    }
    if not 2 <= len(owners) <= _SAMPLE:
        return len(owners) > _SAMPLE
    rest = set(items) - set(people)
    if any(map(is_code, rest)) or _has_work(rest, candidates):
        return False
    text = "\n".join(
        file.text for item in people[:_SAMPLE] for file in sources_in(item, candidates)
    )
    return owners.isdisjoint(re.findall(r"(?m)^(?:from|import) +\.*(\w+)", text))


def _is_student(item: Item, candidates: Candidates) -> bool:
    """In a class, whether an item is somebody's, unlike `syllabus.pdf` or a loose `folds.py`."""
    if is_container(item):
        return True
    if _is_personal(item, candidates):
        is_link = isinstance(item, File) and item.is_link
        return is_code(item) or kind_of(item) == "document" or is_link
    return (
        is_code(item) and not _is_from_handout(item, candidates) and _has_work([item], candidates)
    )


def _one_each(items: list[Item], students: list[Item], candidates: Candidates) -> Class:
    # `ada_folds.py` and `ada_parsing.py` are one student's, and so are `ada.py` and `ada.pdf`.
    parts: dict[str, list[Item]] = defaultdict(list)
    for item in filter(is_code, students):
        parts[candidates.without_stub_name(stem_of(item))].append(item)
    hand_ins = [
        HandIn(owner, tuple(own), place=owner)
        for owner, own in parts.items()
        if len({_owner(item) for item in own}) > 1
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
    people = [item for item in rest if _is_personal(item, candidates)]
    beside = _one_each(rest, [item for item in people if _is_student(item, candidates)], candidates)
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


def _has_work(items: Iterable[Item], candidates: Candidates) -> bool:
    files = (file for item in items for file in sources_in(item, candidates))
    return any(candidates.answers([file]) for file in files)


def _owner(item: Item) -> str:
    """One name for `ada`, `ada.zip` and `ada (2).zip`."""
    return as_copy(stem_of(item)).original


def _is_personal(item: Item, candidates: Candidates) -> bool:
    return not item.name.startswith(("test_", "__")) and candidates.is_personal(_owner(item))


def _is_from_handout(item: Item, candidates: Candidates) -> bool:
    original = as_copy(stem_of(item), bare_numbers=True).original
    return item.name == "src" or bool(candidates.handout_stem(original))
