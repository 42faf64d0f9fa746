"""The folders and files within one hand-in that each answer the same tasks."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.base.name_folding import folded_words
from autograder.base.records import SourceFile
from autograder.intake.candidates import Candidates
from autograder.intake.contents import Code
from autograder.intake.filenames import as_copy, is_backup, split


@dataclass(frozen=True, slots=True)
class Branch:
    path: str
    sources: tuple[SourceFile, ...]
    is_file: bool


def rival_branches(code: list[Code], candidates: Candidates) -> list[Branch]:
    own = [each for each in code if not candidates.is_handed_out(each.source)]
    mentions = [candidates.mentions([each.source]) for each in own] if own[1:] else []
    if not _repeated(mentions):  # As in nearly all work, which is so spared the parsing.
        return []
    own = [each for each in own if candidates.answers([each.source])]
    shared = len(os.path.commonprefix([each.file.path.split("/")[:-1] for each in own]))
    groups: dict[str, list[Code]] = defaultdict(list)
    for each in own:
        groups["/".join(each.file.path.split("/")[: shared + 1])].append(each)
    branches = [
        Branch(path, tuple(each.source for each in group), group[0].file.path == path)
        for path, group in groups.items()
    ]
    answers = [candidates.answers(branch.sources) for branch in branches]
    repeated = _repeated(answers)
    return [branch for branch, tasks in zip(branches, answers, strict=True) if tasks & repeated]


def differ(branches: list[Branch]) -> bool:
    return len({frozenset(source.text for source in each.sources) for each in branches}) > 1


def may_be_students(student: str, branches: list[Branch], candidates: Candidates) -> bool:
    """Whether the branches are named as people are, and not as versions of `student`'s work."""
    is_personal = candidates.is_personal(student)
    people = {}
    for branch in branches:
        stem = split(branch.path.rpartition("/")[2])[0]
        name = other_name(as_copy(stem).original, student if is_personal else "")
        if name and candidates.is_personal(name) and not is_backup(stem):
            people[name] = branch
    if not is_personal:
        return len(people) > 1
    # A student gives files all sorts of names.
    folders = [branch for branch in people.values() if not branch.is_file]
    return len(people) > 3 or len(folders) > 1


def other_name(name: str, owner: str) -> str:
    """A name without its owner's: nothing is left of `ada`, and only `v2` of `ada_v2`."""
    own = set(folded_words(owner))
    return " ".join(word for word in folded_words(name) if word not in own)


def _repeated(tasks: list[set[tuple[str, str]]]) -> set[tuple[str, str]]:
    counts = Counter(task for each in tasks for task in each if task[1] != "main")
    return {task for task, count in counts.items() if count > 1}
