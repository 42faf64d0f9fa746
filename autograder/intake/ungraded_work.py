"""Work that would go ungraded: in a file that matches no student, or in skipped clutter."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from autograder.base.phrases import listing
from autograder.intake import size_limits
from autograder.intake.archives import as_folder
from autograder.intake.candidates import Candidates, Task, tests_in
from autograder.intake.clutter import REPLACED, SELF_CHECK, may_hide_work, with_reasons
from autograder.intake.contents import Contents, read_contents, sources_in
from autograder.intake.filenames import split
from autograder.intake.items import File, Folder, Item, is_code, is_container, stem_of
from autograder.intake.size_limits import Unreadable
from autograder.intake.student_evidence import is_personal

_EDITORS_COPIES = (".ipynb_checkpoints", ".history", ".virtual_documents")
# With NUL bytes removed, this matches UTF-16 too. Decoding every data file would be slow.
_PYTHON = re.compile(rb'(?m)(?P<py>^[\x80-\xff]*(?:def|class) \w)|(?P<ipynb>"cell_type")')
_UNFINISHED = re.compile(r"\.(?:zip|py|ipynb)\.(?:icloud|crdownload|download|part)\Z")
_MOST_ITEMS = 1_000


def unclaimed(
    roots: list[Item], claimed: Collection[str], named: Mapping[str, str]
) -> Iterator[tuple[Item, str]]:
    """Each item outside the `claimed` paths, with the reason if it is clutter.

    This walks the input again, so it finds anything that a layout's reader has missed.
    """
    above = {""} | {
        path[:at] for path in (*claimed, *named) for at, letter in enumerate(path) if letter == "/"
    }
    levels = [roots]
    while levels:
        for item, reason in with_reasons(levels.pop(), but=claimed):
            if item.path in above and item.path not in named and is_container(item):
                with suppress(Unreadable):
                    levels.append(as_folder(item, is_download=True).children())
                    continue
            yield item, named.get(item.path, reason)


def sign_of_work(item: Item, candidates: Candidates, *, is_clutter: bool) -> str:
    """Why an item may be somebody's work, as words to follow its path. Empty if it is not."""
    if _UNFINISHED.search(item.name):
        return "was not fully downloaded"
    if is_clutter:
        path = next((path for path, _ in _answers_in([item], candidates)), None)
        return "" if path is None else "holds an answer" + f" in {path}" * (path != item.path)
    contents = read_contents([_as_code(item) or item], candidates)
    own = [each for each in contents.sources if not candidates.is_handed_out(each)]
    if any(candidates.answers([source]) for source in own):
        return "holds an answer"
    if any(map(tests_in, own)):
        return "holds tests"
    if contents.is_partly_unread:
        return "cannot be read"
    has_files = contents.may_be_work("document", "page") or (is_container(item) and contents.files)
    return "may be a student's work" if has_files and is_personal(item, candidates) else ""


def work_in_clutter(contents: Contents, candidates: Candidates) -> str:
    """A problem, if a skipped file answers a task that the others do not."""
    skipped = [item for item, reason in contents.clutter if reason not in (SELF_CHECK, REPLACED)]
    skipped += filter(None, (_as_code(file) for _, file in contents.others))
    if not any(may_hide_work(item) and (is_container(item) or is_code(item)) for item in skipped):
        return ""
    answers = candidates.answers(contents.sources)
    if candidates.is_complete(answers):
        return ""
    found = _answers_in(skipped, candidates, editors_copies=not answers)
    paths = [path for path, tasks in found if tasks - answers]
    advice = "Save it as a .py file in the student's folder, or delete it."
    return f"Some work was skipped, as it is in {listing(paths)}. {advice}" if paths else ""


def _as_code(item: Item) -> File | None:
    """A file that holds Python, as `work.txt` or `work.ipnyb` may, with the ending that fits."""
    stem, kind = split(item.name)
    if isinstance(item, File) and kind in ("page", "other") and stem.lower() != "readme":
        with suppress(Unreadable):
            if sign := _PYTHON.search(item.read(size_limits.MODULE_BYTES).replace(b"\0", b"")):
                return replace(item, name=f"{stem}.{sign.lastgroup}")
    return None


def _answers_in(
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
