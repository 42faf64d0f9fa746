"""Give files their names back, and choose among the copies of one file."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from autograder.base.records import SourceFile
from autograder.intake import size_limits
from autograder.intake.candidates import Candidates
from autograder.intake.contents import Code
from autograder.intake.filenames import Copy, as_copy, is_backup


def latest_versions(code: list[Code], candidates: Candidates) -> tuple[list[Code], list[str]]:
    """The files to grade, under restored names, and a note for each copy that was passed over."""
    copies: dict[str, list[tuple[Code, int]]] = defaultdict(list)
    for each in code:
        stem, _, ending = each.source.path.rpartition(".")
        original, number = _restore(stem, code, candidates)
        copies[f"{original}.{ending}"].append((each, number))
    kept, notes = [], []
    for name, versions in copies.items():
        chosen: list[Code] = []
        for each in _latest_first(versions, candidates):
            later = next((one for one in chosen if _replaces(one, each, candidates)), None)
            if later is None:
                chosen.append(each)
            elif later.source.text != each.source.text:
                notes.append(f"Graded {later.sent_as}, and not its other version {each.sent_as}.")
        for each in chosen:
            is_alone = sum(one.folders == each.folders for one in chosen) == 1
            kept.append(_renamed(each, name) if is_alone else each)
    return kept, notes


def _renamed(code: Code, name: str) -> Code:
    if name == code.source.path:
        return code
    return replace(code, source=replace(code.source, path=name))


def _restore(stem: str, code: list[Code], candidates: Candidates) -> Copy:
    if candidates.handout_stem(stem) == stem or _is_imported(stem, code):
        return Copy(stem, 0)
    copy = as_copy(stem, bare_numbers=True)
    if known := candidates.handout_stem(copy.original):
        return Copy(known, copy.number)
    has_original = any(each.source.path.rpartition(".")[0] == copy.original for each in code)
    if has_original or _is_imported(copy.original, code):
        return copy
    # With nothing to confirm it, `task-2` and `old_maid` are names like any other.
    certain = as_copy(stem)
    return certain if certain.number > 0 else Copy(stem, 0)


def _is_imported(stem: str, code: list[Code]) -> bool:
    if not stem.isidentifier():
        return False
    texts = [each.source.text for each in code if stem in each.source.text]
    statement = rf"(?m)^[ \t]*(?:from +[\w.]*\b{stem} +import|(?:from +\.+ +)?import .*\b{stem})\b"
    return any(re.search(statement, text) for text in texts)


def _latest_first(versions: list[tuple[Code, int]], candidates: Candidates) -> list[Code]:
    """File times play no part: copying a folder changes them, and must change no grade."""
    if len({each.source.text for each, _ in versions}) == 1:
        has_work = {versions[0][0].source.text: True}
    else:
        has_work = {
            each.source.text: bool(candidates.answers([each.source])) for each, _ in versions
        }

    def recency(version: tuple[Code, int]) -> tuple[int, ...]:
        code, number = version
        return (
            has_work[code.source.text],
            not any(map(_is_set_aside, code.folders)),
            sum(as_copy(folder).number for folder in code.folders),
            code.file.upload,
            number,
            -len(code.folders),
        )

    return [each for each, _ in sorted(versions, key=recency, reverse=True)]


def _replaces(later: Code, earlier: Code, candidates: Candidates) -> bool:
    """Whether `earlier` is only another version of `later`, which has the same name."""
    if later.source.text == earlier.source.text:
        return not later.source.path.startswith("__")  # Each package has its `__init__.py`.
    if _place(later) != _place(earlier) and not any(map(_is_set_aside, earlier.folders)):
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


def _is_set_aside(folder: str) -> bool:
    """A backup, or what `check.py --zip` packed before the student worked on."""
    return is_backup(folder) or as_copy(folder).original.endswith("-handin")


def _place(code: Code) -> list[str]:
    return [as_copy(folder).original for folder in code.folders]
