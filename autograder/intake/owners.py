"""Group the items of an ordinary class folder by student."""

import os
import posixpath
import re
from collections import defaultdict

from autograder.base.name_folding import squashed, words
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import contents_of
from autograder.intake.filenames import names_a_class, without_generic_words
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import Folder, Item, is_container, stem_of
from autograder.intake.student_evidence import is_personal, owner_of, person_of


def only_student_in(item: Item, candidates: Candidates) -> Item:
    """`submissions/ada` and `late/ada` are Ada's, also if nobody else is in that folder."""
    if is_container(item) and names_a_class(stem_of(item)):
        inside = contents_of(item, is_download=True)
        if len(inside) == 1 and is_personal(inside[0], candidates):
            return inside[0]
    return item


def by_student(items: list[Item], students: list[Item], candidates: Candidates) -> FoundClass:
    """`ada.py`, `test_ada.py`, `ada_part2.py`, `ada.pdf` and `ada (2).zip` are all Ada's."""
    names: dict[tuple[str, str], str] = {}  # The first spelling of each name in each folder.
    owned: dict[tuple[str, str], list[Item]] = defaultdict(list)
    test_folders = [item for item in items if isinstance(item, Folder) and item.name == "tests"]
    inner = {
        item: only_student_in(item, candidates) for item in students if item not in test_folders
    }
    known = set(inner.values())
    loose = [(posixpath.dirname(item.path), inner.get(item, item)) for item in items]
    loose += [(posixpath.dirname(f.path), item) for f in test_folders for item in contents_of(f)]
    loose.sort(
        key=lambda each: (each[1] not in known, not is_container(each[1]), len(each[1].name))
    )
    for folder, item in loose:
        name = person_of(item, candidates)
        # Names that differ in accents are different, and `team_1_2` is not `team_12`.
        key = (folder, re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words(name.casefold()))))
        tested = (folder, re.sub(r"\Atest|tests?\Z", "", key[1]))  # As in `TestAda.py`.
        key = tested if tested in names and not is_container(item) else key
        if item in known and not (key[1] and candidates.is_personal(name)):
            owned[item.path, stem_of(item)].append(item)
        elif item in known and is_container(item):
            names.setdefault(key, name)
            owned[folder, name].append(item)
        elif item in known or (key in names and not is_container(item)):
            owned[folder, names.setdefault(key, name)].append(item)
    return FoundClass([each for person, own in owned.items() for each in _hand_ins(person, own)])


def _hand_ins(person: tuple[str, str], items: list[Item]) -> list[HandIn]:
    """Loose files of one name are one hand-in, as a notebook and its export are."""
    together: dict[object, list[Item]] = defaultdict(list)
    for item in items:
        together[item if is_container(item) else stem_of(item)].append(item)
    # Words that start all these names are kept, or `Ada Friday` would lose her surname.
    start = os.path.commonprefix([re.split(r"(?=[ _-])", stem_of(item)) for item in items])
    student = max("".join(start), person[1], key=len)
    return [
        HandIn(student, tuple(own), place=own[0].name, person=person) for own in together.values()
    ]


def resembles_any(item: Item, hand_ins: list[HandIn], candidates: Candidates) -> bool:
    """Whether an item beside a class may be from one of its students, as `ada by email` may."""
    name = without_generic_words(candidates.without_stub_name(owner_of(item)))
    parts = [squashed(word) for word in name.replace("_", " ").replace("-", " ").split()]
    known = (squashed(f"{each.student} {each.origin.site_id}") for each in hand_ins)
    return any(all(part in each for part in parts) for each in known)
