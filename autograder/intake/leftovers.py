"""The items of the input that no hand-in holds."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from autograder.intake.archives import as_folder
from autograder.intake.attempts import tests_in
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import with_reasons
from autograder.intake.contents import read_contents
from autograder.intake.filenames import split
from autograder.intake.hidden_work import answers_in, as_module
from autograder.intake.items import Item, is_container
from autograder.intake.size_limits import Unreadable
from autograder.intake.student_evidence import is_personal

_UNFINISHED = re.compile(r"\.(?:zip|py|ipynb)\.(?:icloud|crdownload|download|part)\Z")


def leftovers(
    roots: list[Item], claimed: Collection[str], named: Mapping[str, str]
) -> Iterator[tuple[Item, str]]:
    """Each item outside the `claimed` paths, with the reason if it is clutter.

    This walks the input afresh, so whatever a layout has overlooked turns up here.
    """
    above = {""} | {
        path[:at] for path in (*claimed, *named) for at, letter in enumerate(path) if letter == "/"
    }
    levels = [roots]
    while levels:
        for item, reason in with_reasons(levels.pop()):
            if item.path in claimed:
                continue
            if item.path in above and item.path not in named and is_container(item):
                with suppress(Unreadable):
                    levels.append(as_folder(item, is_download=True).children())
                    continue
            yield item, named.get(item.path, reason)


def sign_of_work(item: Item, candidates: Candidates, *, is_clutter: bool) -> str:
    """Why an item may be somebody's work, as it follows the item's path; "" if nothing says so."""
    if _UNFINISHED.search(item.name):
        return "was not fully downloaded"
    if is_clutter:
        path = next((path for path, _ in answers_in([item], candidates)), None)
        return "" if path is None else "holds an answer" + f" in {path}" * (path != item.path)
    contents = read_contents([as_module(item) or item], candidates)
    own = [each.source for each in contents.code if not candidates.is_handed_out(each.source)]
    if any(candidates.answers([source]) for source in own):
        return "holds an answer"
    if any(map(tests_in, own)):
        return "holds tests"
    if contents.unreadable or contents.refusal:
        return "cannot be read"
    has_document = any(split(file.name)[1] == "document" for _, file in contents.others)
    has_files = contents.code or has_document or (is_container(item) and contents.files)
    return "may be a student's work" if has_files and is_personal(item, candidates) else ""
