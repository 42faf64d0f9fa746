"""Decide whether a file or folder is a student, or only a part of one student's work."""

import re
from collections.abc import Iterable

from autograder.base.name_folding import folded_words
from autograder.exercise.model import is_test_module
from autograder.intake.candidates import Candidates, Task
from autograder.intake.contents import read_contents, sources_in
from autograder.intake.filenames import (
    as_copy,
    is_backup,
    names_a_class,
    names_a_version,
    split,
    without_generic_words,
    without_version,
)
from autograder.intake.items import File, Item, is_code, is_container, kind_of, stem_of
from autograder.intake.versions import Version

SAMPLE = 20  # How many of a folder's items are read to tell what it is.
_HANDOUT = re.compile("(?i)handout|starter|template|stubs")  # If unchanged, it is not a student.


def two_answer_one_task(items: list[Item], candidates: Candidates) -> bool:
    """Whether two items answer one task, other than as one student's copies and drafts do."""
    work = [
        item
        for item in items
        if (is_code(item) or is_container(item)) and not is_backup(stem_of(item))
    ]
    if all(names_a_version(candidates.without_stub_name(stem_of(item))) for item in work):
        return False
    has_handout = any(_is_from_handout(item, candidates) for item in work)
    if has_handout:
        work = [item for item in work if is_personal(item, candidates)]
    owners = {owner_of(item): item for item in work if not is_test_module(item.name)}
    if len(work) > 1 and len({item.name for item in work}) == 1:
        return True  # Students with the same name, from different folders.
    seen: list[tuple[set[Task], set[Task]]] = []
    for item in list(owners.values())[:SAMPLE] if len(owners) > 1 else ():
        sources = sources_in(item, candidates)
        answers = candidates.answers(sources)
        # Files named for people count even if their stubs are untouched.
        is_named_file = is_code(item) and is_personal(item, candidates)
        stubs = candidates.mentions(sources) if is_named_file else set()
        enough = 2 if has_handout and is_code(item) else 1  # Two scripts may each have a `main`.
        if any(len(answers & each) >= enough or len(stubs & bound) > 2 for each, bound in seen):
            return True
        seen.append((answers, stubs))
    return False


def look_like_students(name: str, items: list[Item], candidates: Candidates) -> bool:
    """Whether there are folders named for people, however little work they hold."""
    people = [item for item in items if is_personal(item, candidates)]
    only_documents = not any(is_code(item) or is_container(item) for item in items)
    kinds = {"folder", "archive"}
    if only_documents or names_a_class(name):
        kinds |= {"document", "module", "notebook"}
    owners = {person_of(item, candidates) for item in people if kind_of(item) in kinds}
    if not 2 <= len(owners) <= SAMPLE:
        return len(owners) > SAMPLE
    rest = set(items) - set(people)
    if any(map(is_code, rest)) or has_work(rest, candidates):
        return False
    text = "\n".join(file.text for item in people[:SAMPLE] for file in sources_in(item, candidates))
    return owners.isdisjoint(re.findall(r"(?m)^(?:from|import) +\.*(\w+)", text))


def may_be_students(student: str, versions: list[Version], candidates: Candidates) -> bool:
    """Whether the versions have people's names, and not names of drafts of `student`'s work."""
    is_a_person = candidates.is_personal(student)
    people = {}
    for version in versions:
        stem = split(version.path.rpartition("/")[2])[0]
        name = without_owner(as_copy(stem).original, student if is_a_person else "")
        if name and candidates.is_personal(name) and not is_backup(stem):
            people[name] = version
    if not is_a_person:
        return len(people) > 1
    # A student gives files all sorts of names.
    folders = [version for version in people.values() if not version.is_file]
    return len(people) > 3 or len(folders) > 1


def without_owner(name: str, owner: str) -> str:
    """Remove the owner's name: for Ada, `ada` gives an empty string and `ada_v2` gives `v2`."""
    own = set(folded_words(owner))
    return " ".join(word for word in folded_words(name) if word not in own)


def students_among(items: list[Item], candidates: Candidates) -> list[Item]:
    """Files such as `team_1.py` are students only where most of the class is numbered so."""
    named = [item for item in items if is_student(item, candidates)]
    numbered = [
        item
        for item in items
        if is_code(item) and not is_personal(item, candidates) and re.search(r"\d", owner_of(item))
        if not _is_from_handout(item, candidates) and has_work([item], candidates)
    ]
    return named + numbered if len(numbered) > max(1, len(named)) else named


def is_student(item: Item, candidates: Candidates) -> bool:
    """In a class, whether an item is somebody's, unlike `syllabus.pdf` or a loose `homework.py`."""
    if is_personal(item, candidates):
        is_link = isinstance(item, File) and item.is_link
        return is_link or kind_of(item) not in ("picture", "page", "other")
    if is_container(item):
        contents = read_contents([item], candidates)
        if contents.code and (candidates.handout_stem(stem_of(item)) or _HANDOUT.search(item.name)):
            return not all(map(candidates.is_handed_out, contents.sources))
        return contents.may_be_work("document")
    return False


def has_work(items: Iterable[Item], candidates: Candidates) -> bool:
    files = (file for item in items for file in sources_in(item, candidates))
    return any(candidates.answers([file]) for file in files)


def owner_of(item: Item) -> str:
    """One name for `ada`, `ada.zip` and `ada (2).zip`."""
    return without_version(stem_of(item))


def person_of(item: Item, candidates: Candidates) -> str:
    """One name for `ada_folds.py`, `test_ada.py` and `ada report.pdf`."""
    if is_container(item):
        return owner_of(item)
    numbered = re.match(r"(.+?_\d+)_\d{3,}_", item.name)  # As Canvas names a student's uploads.
    name = numbered[1] if numbered else owner_of(item)
    return without_generic_words(candidates.without_stub_name(name))


def is_personal(item: Item, candidates: Candidates) -> bool:
    return not (is_test_module(item.name) or item.name.startswith("__")) and candidates.is_personal(
        owner_of(item)
    )


def _is_from_handout(item: Item, candidates: Candidates) -> bool:
    original = as_copy(stem_of(item), bare_numbers=True).original
    if is_container(item) and candidates.is_stub(original):  # `Team 2/` is no copy of `team.py`.
        original = as_copy(stem_of(item)).original
    return item.name == "src" or bool(candidates.handout_stem(original))
