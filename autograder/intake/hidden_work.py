"""Answers that lie in clutter, such as a module saved into an environment's `Scripts`."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from autograder.base.phrases import listing
from autograder.intake import size_limits
from autograder.intake.candidates import Candidates, Task
from autograder.intake.clutter import REPLACED, SELF_CHECK, may_hide_work
from autograder.intake.contents import Contents, sources_in
from autograder.intake.items import File, Folder, Item, is_code, is_container, stem_of
from autograder.intake.size_limits import Unreadable

_EDITORS_COPIES = (".ipynb_checkpoints", ".history", ".virtual_documents")
_TEXT_ENDINGS = ("", ".txt", ".text", ".md", ".bak", ".old", ".orig", ".save", ".tmp")
_MOST_ITEMS = 1_000


def work_in_clutter(contents: Contents, candidates: Candidates) -> str:
    """A problem, if a skipped file answers a task that the others do not."""
    skipped = [item for item, reason in contents.clutter if reason not in (SELF_CHECK, REPLACED)]
    skipped += filter(None, (as_module(file) for _, file in contents.others))
    if not any(may_hide_work(item) and (is_container(item) or is_code(item)) for item in skipped):
        return ""
    answers = candidates.answers(each.source for each in contents.code)
    if candidates.is_complete(answers):
        return ""
    found = answers_in(skipped, candidates, editors_copies=not answers)
    paths = [path for path, tasks in found if tasks - answers]
    advice = "Make it a Python file in the student's folder, or take it away."
    return f"Some work lies among skipped files, in {listing(paths)}. {advice}" if paths else ""


def as_module(item: Item) -> File | None:
    """A text file that holds Python, as `work.txt` may, under a module's name."""
    stem = stem_of(item)
    is_text = item.name[len(stem) :].lower() in _TEXT_ENDINGS and stem.lower() != "readme"
    if isinstance(item, File) and is_text:
        with suppress(Unreadable):
            if re.search(rb"(?m)^(?:def|class) \w", item.read(size_limits.MODULE_BYTES)):
                return replace(item, name=f"{stem}.py")
    return None


def answers_in(
    clutter: Iterable[Item], candidates: Candidates, *, editors_copies: bool = False
) -> Iterator[tuple[str, set[Task]]]:
    """The path of each file that answers tasks, and those tasks."""
    pending = deque(clutter)
    for _ in range(_MOST_ITEMS):
        if not pending:
            break
        item = pending.popleft()
        if not may_hide_work(item) or (item.name in _EDITORS_COPIES and not editors_copies):
            continue
        if isinstance(item, Folder):
            with suppress(Unreadable):
                inside = item.children()
                if item.name.lower() in ("lib", "lib64"):  # Python's own modules are no answers.
                    inside = [each for each in inside if candidates.is_stub(stem_of(each))]
                pending += inside
        elif is_code(item) or is_container(item):
            sources = sources_in(replace(item, is_left_out=False), candidates)
            if candidates.recognise(sources) and (answers := candidates.answers(sources)):
                yield item.path, answers
