"""The signs that a file or folder is a student's own, and not a part of somebody's work."""

import re
from collections.abc import Iterable

from autograder.intake.candidates import Candidates, Task
from autograder.intake.contents import sources_in
from autograder.intake.filenames import as_copy, is_backup
from autograder.intake.items import (
    File,
    Item,
    is_code,
    is_container,
    kind_of,
    stem_of,
)

SAMPLE = 20  # How many of a folder's items are read to tell what it is.


def answer_twice(items: list[Item], candidates: Candidates) -> bool:
    """Whether two items answer one task, other than as one student's copies and drafts do."""
    rivals = [
        item
        for item in items
        if (is_code(item) or is_container(item)) and not is_backup(stem_of(item))
    ]
    is_workplace = any(_is_from_handout(item, candidates) for item in rivals)
    if is_workplace:
        rivals = [item for item in rivals if is_personal(item, candidates)]
    owners = {owner_of(item): item for item in rivals if not item.name.startswith("test_")}
    if len(rivals) > 1 and len({item.name for item in rivals}) == 1:
        return True  # Namesakes, named from different folders.
    seen: list[tuple[set[Task], set[Task]]] = []
    for item in list(owners.values())[:SAMPLE] if len(owners) > 1 else ():
        sources = sources_in(item, candidates)
        answers = candidates.answers(sources)
        # Files named for people count even if their stubs are untouched.
        is_named_file = is_code(item) and is_personal(item, candidates)
        stubs = candidates.mentions(sources) if is_named_file else set()
        enough = 2 if is_workplace and is_code(item) else 1  # Two scripts may each have a `main`.
        if any(len(answers & each) >= enough or len(stubs & bound) > 2 for each, bound in seen):
            return True
        seen.append((answers, stubs))
    return False


def look_like_students(items: list[Item], candidates: Candidates) -> bool:
    """Whether there are folders named for people, however little work they hold."""
    people = [item for item in items if is_personal(item, candidates)]
    only_documents = not any(is_code(item) or is_container(item) for item in items)
    owners = {
        owner_of(item)
        for item in people
        if is_container(item) or (only_documents and kind_of(item) == "document")
    }
    if not 2 <= len(owners) <= SAMPLE:
        return len(owners) > SAMPLE
    rest = set(items) - set(people)
    if any(map(is_code, rest)) or has_work(rest, candidates):
        return False
    text = "\n".join(file.text for item in people[:SAMPLE] for file in sources_in(item, candidates))
    return owners.isdisjoint(re.findall(r"(?m)^(?:from|import) +\.*(\w+)", text))


def is_student(item: Item, candidates: Candidates) -> bool:
    """In a class, whether an item is somebody's, unlike `syllabus.pdf` or a loose `folds.py`."""
    if is_container(item):
        return True
    if is_personal(item, candidates):
        is_link = isinstance(item, File) and item.is_link
        return is_code(item) or kind_of(item) == "document" or is_link
    return is_code(item) and not _is_from_handout(item, candidates) and has_work([item], candidates)


def has_work(items: Iterable[Item], candidates: Candidates) -> bool:
    files = (file for item in items for file in sources_in(item, candidates))
    return any(candidates.answers([file]) for file in files)


def owner_of(item: Item) -> str:
    """One name for `ada`, `ada.zip` and `ada (2).zip`."""
    return as_copy(stem_of(item)).original


def is_personal(item: Item, candidates: Candidates) -> bool:
    return not item.name.startswith(("test_", "__")) and candidates.is_personal(owner_of(item))


def _is_from_handout(item: Item, candidates: Candidates) -> bool:
    original = as_copy(stem_of(item), bare_numbers=True).original
    return item.name == "src" or bool(candidates.handout_stem(original))
