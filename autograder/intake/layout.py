"""Tell a class from one student's folder, and find the students in it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from autograder.intake.archives import open_archive
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import without_clutter
from autograder.intake.contents import read_contents
from autograder.intake.filenames import as_copy, is_backup, names_a_class, split
from autograder.intake.handins import Class, HandIn
from autograder.intake.items import Folder, Item
from autograder.intake.limits import Unreadable
from autograder.intake.sites import read_site
from autograder.records import SourceFile

_REACH = 60  # How many folders and archives are searched for a class inside.
_SAMPLE = 20  # How many of a folder's items are read to tell what it is.


def find_class(named: list[Item], candidates: Candidates) -> Class | None:
    """The class that the paths on the command line hold, if they hold one."""
    return _class_of("", named, candidates, _REACH * len(named), are_named=True)


def insist_on_class(named: list[Item], candidates: Candidates) -> Class:
    """Take the items for students, once the folders around them are peeled off."""
    items = named
    for level in range(_REACH):
        containers = [item for item in items if _kind(item) in ("folder", "archive")]
        if len(containers) != 1 or any(map(_is_code, items)):
            break
        inside = _inside(containers[0], is_download=True)
        people = [item for item in inside if _is_personal(item, candidates)]
        is_wrapper = level == 0 or len(people) > 1 or names_a_class(stem_of(containers[0]))
        if not (inside and is_wrapper):
            break
        items = inside
    found = _one_per_item(items, candidates)
    if found.hand_ins:
        return found
    return Class(
        [HandIn(stem_of(item), (item,), place=item.name) for item in items if _is_code(item)]
    )


def sole_student(item: Item, candidates: Candidates) -> Item:
    """`submissions/ada` is Ada's, also when the path names `submissions`."""
    if names_a_class(stem_of(item)):
        inside = _inside(item, is_download=True)
        if len(inside) == 1 and _is_personal(inside[0], candidates):
            return inside[0]
    return item


def stem_of(item: Item) -> str:
    return item.name if _kind(item) in ("folder", "other") else split(item.name)[0]


def _class_of(
    name: str, items: list[Item], candidates: Candidates, reach: int, *, are_named: bool = False
) -> Class | None:
    if download := read_site(name, items, candidates):
        return download
    inner = _inner_classes(items, candidates, reach, are_named)
    certain = {item: found for item, found in inner.items() if found.is_certain}
    if certain and not are_named and _has_work((i for i in items if i not in certain), candidates):
        # Beside other work, a folder with several versions in it is one student's.
        certain = {
            item: found
            for item, found in certain.items()
            if names_a_class(stem_of(item)) or (found.layout != "a class" and found.hand_ins[1:])
        }
    if certain:
        return _merged(certain, items, candidates)
    if _answer_twice(items, candidates):
        return _one_per_item(items, candidates)
    if _look_like_students(items, candidates):
        return replace(_one_per_item(items, candidates), is_certain=len(items) > _SAMPLE)
    if len(inner) == 1 and not _has_work((i for i in items if i not in inner), candidates):
        return _merged(inner, items, candidates)
    return None


def _inner_classes(
    items: list[Item], candidates: Candidates, reach: int, are_named: bool
) -> dict[Item, Class]:
    containers = [item for item in items if _kind(item) in ("folder", "archive")]
    classes = {}
    for item in containers if len(containers) <= reach else ():
        inside = _inside(item, is_download=are_named or len(containers) == 1)
        if found := _class_of(stem_of(item), inside, candidates, reach // len(containers) - 1):
            classes[item] = found
    return classes


def _inside(item: Item, *, is_download: bool) -> list[Item]:
    try:
        folder = (
            item if isinstance(item, Folder) else open_archive(item, is_download=is_download)[0]
        )
        return without_clutter(folder.children())
    except Unreadable:
        return []  # It is reported once it is read as a submission.


def _answer_twice(items: list[Item], candidates: Candidates) -> bool:
    """Whether two items answer one task, other than as a student's own copies do."""
    rivals = {_owner(item): item for item in reversed(items) if _is_rival(item, candidates)}
    if len(rivals) < 2:
        return False
    seen: list[tuple[Item, set[tuple[str, str]]]] = []
    for item in sorted(rivals.values(), key=lambda item: item.name)[:_SAMPLE]:
        sources = _sources(item, candidates)
        # A file that is named for a person counts even if its stubs are untouched.
        is_named = _is_code(item) and _is_personal(item, candidates)
        tasks = candidates.mentions(sources) if is_named else candidates.answers(sources)
        seen.append((item, tasks))
        if any(tasks & earlier for _, earlier in seen[:-1]):
            return True
    return False


def _is_rival(item: Item, candidates: Candidates) -> bool:
    if _is_code(item):
        return _is_personal(item, candidates)
    return _kind(item) in ("folder", "archive") and not is_backup(stem_of(item))


def _look_like_students(items: list[Item], candidates: Candidates) -> bool:
    """Whether there are folders named for people, however little work they hold."""
    people = [item for item in items if _is_personal(item, candidates)]
    kinds = {"folder", "archive"}
    if all(_kind(item) in ("document", "other") for item in items):
        kinds = {"document"}
    owners = {_owner(item) for item in people if _kind(item) in kinds}
    if len(owners) > _SAMPLE:
        return True
    rest = [item for item in items if not _is_personal(item, candidates)]
    if len(owners) < 2 or any(map(_is_code, rest)) or _has_work(rest, candidates):
        return False
    text = "".join(
        source.text for item in people[:_SAMPLE] for source in _sources(item, candidates)
    )
    packages = re.findall(r"(?m)^(?:from|import) +\.*(\w+)", text)
    return owners.isdisjoint(packages)


def _one_per_item(items: list[Item], candidates: Candidates, *, people_only: bool = False) -> Class:
    def is_student(item: Item) -> bool:
        if _kind(item) in ("folder", "archive") and not people_only:
            return True
        return _kind(item) not in ("picture", "other") and _is_personal(item, candidates)

    students = [item for item in items if is_student(item)]
    with_code = {stem_of(item) for item in students if _kind(item) != "document"}
    hand_ins = [
        HandIn(stem_of(item), (item,), place=item.name)
        for item in students
        if _kind(item) != "document" or stem_of(item) not in with_code
    ]
    taken = {hand_in.items[0] for hand_in in hand_ins}
    return Class(hand_ins, [item.name for item in items if item not in taken])


def _merged(inner: Mapping[Item, Class], items: list[Item], candidates: Candidates) -> Class:
    """The classes inside some items, and whatever lies beside them."""
    rest = [item for item in items if item not in inner]
    beside = _one_per_item(rest, candidates, people_only=True)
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
    return any(candidates.answers([file]) for item in items for file in _sources(item, candidates))


def _sources(item: Item, candidates: Candidates) -> list[SourceFile]:
    return [code.source for code in read_contents([item], candidates).code]


def _kind(item: Item) -> str:
    return "folder" if isinstance(item, Folder) else split(item.name)[1]


def _is_code(item: Item) -> bool:
    return _kind(item) in ("module", "notebook")


def _owner(item: Item) -> str:
    """One name for `ada`, `ada.zip` and `ada (2).zip`."""
    return as_copy(stem_of(item)).original


def _is_personal(item: Item, candidates: Candidates) -> bool:
    stem = stem_of(item)
    return not stem.startswith(("test_", "__")) and candidates.is_personal(_owner(item))
