"""Find competing versions within one hand-in, and the latest copy of each file."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.intake import size_limits
from autograder.intake.candidates import Candidates, Task
from autograder.intake.contents import CodeFile
from autograder.intake.filenames import CopyName, as_copy, is_backup


class Version(NamedTuple):
    """One of the folders or files within a hand-in that answer the same tasks."""

    path: str
    sources: tuple[SourceFile, ...]
    is_file: bool


def competing_versions(code: list[CodeFile], candidates: Candidates) -> list[Version]:
    own = [each for each in code if not candidates.is_handed_out(each.source)]
    mentions = [candidates.mentions([each.source]) for each in own] if own[1:] else []
    if not _repeated(mentions):  # The usual case, which needs no parsing.
        return []
    answering = [each for each in own if candidates.answers([each.source])]
    shared = len(os.path.commonprefix([each.file.path.split("/")[:-1] for each in answering]))
    groups: dict[str, list[CodeFile]] = defaultdict(list)
    for each in own:
        groups["/".join(each.file.path.split("/")[: shared + 1])].append(each)
    versions = [
        Version(path, tuple(each.source for each in group), group[0].file.path == path)
        for path, group in groups.items()
    ]
    answers = [candidates.answers(version.sources) for version in versions]
    repeated = _repeated(answers)
    return [version for version, tasks in zip(versions, answers, strict=True) if tasks & repeated]


def _repeated(tasks: list[set[Task]]) -> set[Task]:
    seen, repeated = set[Task](), set[Task]()
    for each in tasks:
        repeated |= seen & each
        seen |= each
    return {task for task in repeated if task[1] != "main"}


def latest_versions(
    code: list[CodeFile], candidates: Candidates
) -> tuple[list[CodeFile], list[str]]:
    """The files to grade, under their original names, and a note for each copy left out."""
    copies: dict[str, list[tuple[CodeFile, int]]] = defaultdict(list)
    for each in code:
        stem, _, ending = each.source.path.rpartition(".")
        original, number = _restore(stem, code, candidates)
        copies[f"{original}.{ending}"].append((each, number))
    kept, notes = [], []
    for name, versions in copies.items():
        chosen: list[CodeFile] = []
        for each in _latest_first(versions, candidates):
            later = next((one for one in chosen if _replaces(one, each, candidates)), None)
            if later is None:
                chosen.append(each)
            elif later.source.text != each.source.text:
                notes.append(f"Graded {later.sent_as}, and not its other version {each.sent_as}.")
        for each in chosen:
            is_alone = sum(one.folders == each.folders for one in chosen) == 1
            kept.append(each._replace(source=replace(each.source, path=name)) if is_alone else each)
    return kept, notes


def _restore(stem: str, code: list[CodeFile], candidates: Candidates) -> CopyName:
    if candidates.handout_stem(stem) == stem or _is_imported(stem, code):
        return CopyName(stem, 0)
    copy = as_copy(stem, bare_numbers=True)
    if known := candidates.handout_stem(copy.original):
        return CopyName(known, copy.number)
    has_original = any(each.source.path.rpartition(".")[0] == copy.original for each in code)
    if has_original or _is_imported(copy.original, code):
        return copy
    # With nothing to confirm it, `task-2` and `old_maid` are names like any other.
    certain = as_copy(stem)
    return certain if certain.number > 0 else CopyName(stem, 0)


def _is_imported(stem: str, code: list[CodeFile]) -> bool:
    if not stem.isidentifier():
        return False
    texts = [each.source.text for each in code if stem in each.source.text]
    statement = rf"(?m)^[ \t]*(?:from +[\w.]*\b{stem} +import|(?:from +\.+ +)?import .*\b{stem})\b"
    return any(re.search(statement, text) for text in texts)


def _latest_first(versions: list[tuple[CodeFile, int]], candidates: Candidates) -> list[CodeFile]:
    """File times are not used, since copying a folder changes them."""
    are_alike = len({each.source.text for each, _ in versions}) == 1  # Then none is parsed.

    def recency(version: tuple[CodeFile, int]) -> tuple[int, ...]:
        code, number = version
        return (
            are_alike or bool(candidates.answers([code.source])),
            not any(map(_is_old_copy, code.folders)),
            sum(as_copy(folder).number for folder in code.folders),
            code.file.upload,
            number,
            -len(code.folders),
        )

    return [each for each, _ in sorted(versions, key=recency, reverse=True)]


def _replaces(later: CodeFile, earlier: CodeFile, candidates: Candidates) -> bool:
    """Whether `earlier` is only another version of `later`, which has the same name."""
    if later.source.text == earlier.source.text:
        return not later.source.path.startswith("__")  # Each package has its `__init__.py`.
    if _place(later) != _place(earlier) and not any(map(_is_old_copy, earlier.folders)):
        return False
    if later.folders == earlier.folders and later.source.path == earlier.source.path:
        return True  # `folds.py` and `folds.py.txt`: there is no other path to keep it under.
    # Files that have no definition in common are parts, whatever their names.
    before, after = (_definitions(code.source, candidates) for code in (earlier, later))
    return not before or not before.isdisjoint(after)


@lru_cache(maxsize=size_limits.CODE_FILES)
def _definitions(source: SourceFile, candidates: Candidates) -> set[str]:
    targets = {target for _, target in candidates.mentions([source])}
    return targets | set(re.findall(r"(?m)^(?:def|class) +(\w+)", source.text))


def _is_old_copy(folder: str) -> bool:
    """Whether it is a backup, or an earlier zip from `check.py --zip`."""
    return is_backup(folder) or as_copy(folder).original.endswith("-handin")


def _place(code: CodeFile) -> list[str]:
    return [as_copy(folder).original for folder in code.folders]
