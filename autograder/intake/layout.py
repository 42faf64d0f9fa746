"""Tell a class from one student's folder, and find the students in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from autograder.intake.archives import open_archive
from autograder.intake.candidates import Candidates, Task
from autograder.intake.clutter import contents_of
from autograder.intake.contents import sources_in
from autograder.intake.filenames import as_copy, is_backup, names_a_class, split
from autograder.intake.handins import Class, HandIn
from autograder.intake.items import File, Folder, Item
from autograder.intake.limits import Unreadable
from autograder.intake.sites import read_site

_REACH = 60  # How many folders and archives are searched for a class inside.
_SAMPLE = 20  # How many of a folder's items are read to tell what it is.


def find_class(named: list[Item], candidates: Candidates) -> Class | None:
    """The class that the paths on the command line hold, if they hold one."""
    return _class_of("", named, candidates, _REACH * len(named), are_named=True)


def insist_on_class(named: list[Item], candidates: Candidates) -> Class:
    """Take the items for students, once the folders around them are peeled off."""
    items = named
    for level in range(_REACH):
        containers = list(filter(_is_container, items))
        if len(containers) != 1 or any(map(_is_code, items)):
            break
        inside = _inside(containers[0], is_download=True)
        people = [item for item in inside if _is_personal(item, candidates)]
        if not (inside and (level == 0 or people[1:] or names_a_class(stem_of(containers[0])))):
            break
        items = inside
    students = [item for item in items if _is_student(item, candidates)]
    return _one_each(items, students or list(filter(_is_code, items)), candidates)


def sole_student(item: Item, candidates: Candidates) -> Item:
    """`submissions/ada` is Ada's, also when the path names `submissions`."""
    if _is_container(item) and names_a_class(stem_of(item)):
        inside = _inside(item, is_download=True)
        if len(inside) == 1 and _is_personal(inside[0], candidates):
            return inside[0]
    return item


def stem_of(item: Item) -> str:
    return item.name if isinstance(item, Folder) else split(item.name)[0]


def _class_of(
    name: str, items: list[Item], candidates: Candidates, reach: int, *, are_named: bool = False
) -> Class | None:
    if download := read_site(name, items, candidates):
        return download
    inner = _inner_classes(items, candidates, reach)
    sections = {item: found for item, found in inner.items() if found.is_certain}
    if sections and not are_named and _has_work(set(items) - set(sections), candidates):
        # Beside other work, a folder with several versions in it is one student's.
        sections = {
            item: found
            for item, found in sections.items()
            if names_a_class(stem_of(item))
            or (found.hand_ins[1:] and found.hand_ins[0].origin.site)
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
    containers = list(filter(_is_container, items))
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
        if (_is_code(item) or _is_container(item)) and not is_backup(stem_of(item))
    ]
    is_workplace = any(_is_from_handout(item, candidates) for item in rivals)
    if is_workplace:
        rivals = [item for item in rivals if _is_personal(item, candidates)]
    owners = {_owner(item): item for item in rivals if not item.name.startswith("test_")}
    seen: list[tuple[set[Task], set[Task]]] = []
    for item in list(owners.values())[:_SAMPLE] if len(owners) > 1 else ():
        sources = sources_in(item, candidates)
        answers = candidates.answers(sources)
        # Files named for people count even if their stubs are untouched.
        is_named_file = _is_code(item) and _is_personal(item, candidates)
        stubs = candidates.mentions(sources) if is_named_file else set()
        enough = 2 if is_workplace and _is_code(item) else 1  # Two scripts may each have a `main`.
        if any(len(answers & each) >= enough or len(stubs & bound) > 2 for each, bound in seen):
            return True
        seen.append((answers, stubs))
    return False


def _look_like_students(items: list[Item], candidates: Candidates) -> bool:
    """Whether there are folders named for people, however little work they hold."""
    people = [item for item in items if _is_personal(item, candidates)]
    only_documents = not any(_is_code(item) or _is_container(item) for item in items)
    owners = {
        _owner(item)
        for item in people
        if _is_container(item) or (only_documents and _kind(item) == "document")
    }
    if not 2 <= len(owners) <= _SAMPLE:
        return len(owners) > _SAMPLE
    rest = set(items) - set(people)
    if any(map(_is_code, rest)) or _has_work(rest, candidates):
        return False
    text = "\n".join(
        file.text for item in people[:_SAMPLE] for file in sources_in(item, candidates)
    )
    return owners.isdisjoint(re.findall(r"(?m)^(?:from|import) +\.*(\w+)", text))


def _is_student(item: Item, candidates: Candidates) -> bool:
    """In a class, whether an item is somebody's, unlike `syllabus.pdf` or a loose `folds.py`."""
    if _is_container(item):
        return True
    if _is_personal(item, candidates):
        is_link = isinstance(item, File) and item.is_link
        return _is_code(item) or _kind(item) == "document" or is_link
    return (
        _is_code(item) and not _is_from_handout(item, candidates) and _has_work([item], candidates)
    )


def _one_each(items: list[Item], students: list[Item], candidates: Candidates) -> Class:
    # `ada_folds.py` and `ada_parsing.py` are one student's, and so are `ada.py` and `ada.pdf`.
    parts: dict[str, list[Item]] = defaultdict(list)
    for item in filter(_is_code, students):
        parts[candidates.without_stub_name(stem_of(item))].append(item)
    hand_ins = [
        HandIn(owner, tuple(own), place=owner)
        for owner, own in parts.items()
        if len({_owner(item) for item in own}) > 1
    ]
    taken = {item for hand_in in hand_ins for item in hand_in.items}
    with_code = {stem_of(item) for item in students if _kind(item) != "document"}
    for item in students:
        if item not in taken and (_kind(item) != "document" or stem_of(item) not in with_code):
            hand_ins.append(HandIn(stem_of(item), (item,), place=item.name))
            taken.add(item)
    return Class(hand_ins, [item.name for item in items if item not in taken])


def _merged(inner: Mapping[Item, Class], items: list[Item], candidates: Candidates) -> Class:
    """The classes inside some items, and whatever lies beside them."""
    rest = [item for item in items if item not in inner]
    people = [item for item in rest if _is_personal(item, candidates)]
    beside = _one_each(rest, [item for item in people if _is_student(item, candidates)], candidates)
    hand_ins, strays = beside.hand_ins, beside.strays
    for item, found in inner.items():
        # One wrapper more or less changes no id.
        prefix = f"{item.name}/" if len(inner) > 1 else ""
        hand_ins += [replace(each, place=prefix + each.place) for each in found.hand_ins]
        strays += [prefix + stray for stray in found.strays]
    layouts = {found.layout for found in inner.values()}
    is_certain = all(found.is_certain for found in inner.values())
    return Class(hand_ins, strays, layouts.pop() if len(layouts) == 1 else "a class", is_certain)


def _has_work(items: Iterable[Item], candidates: Candidates) -> bool:
    files = (file for item in items for file in sources_in(item, candidates))
    return any(candidates.answers([file]) for file in files)


def _kind(item: Item) -> str:
    return "folder" if isinstance(item, Folder) else split(item.name)[1]


def _is_container(item: Item) -> bool:
    return _kind(item) in ("folder", "archive")


def _is_code(item: Item) -> bool:
    return _kind(item) in ("module", "notebook")


def _owner(item: Item) -> str:
    """One name for `ada`, `ada.zip` and `ada (2).zip`."""
    return as_copy(stem_of(item)).original


def _is_personal(item: Item, candidates: Candidates) -> bool:
    return not item.name.startswith(("test_", "__")) and candidates.is_personal(_owner(item))


def _is_from_handout(item: Item, candidates: Candidates) -> bool:
    original = as_copy(stem_of(item), bare_numbers=True).original
    return item.name == "src" or bool(candidates.handout_stem(original))
