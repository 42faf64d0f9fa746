"""Read the downloads of course sites. Each reader returns None for another site's layout."""

from dataclasses import replace

from autograder.intake.candidates import Candidates
from autograder.intake.handins import FoundClass
from autograder.intake.items import Item, is_code, is_container
from autograder.intake.sites import (
    blackboard,
    brightspace,
    canvas,
    canvas_fetch,
    gradescope_export,
    moodle,
    nbgrader_submitted,
)


def read_site(name: str, items: list[Item], candidates: Candidates) -> FoundClass | None:
    """The class in the folder `name`, if its items have the layout of a course site."""
    indexed = canvas_fetch.read(items) or gradescope_export.read(items)
    if found := indexed or nbgrader_submitted.read(name, items, candidates):
        return found
    for read in (moodle.read, blackboard.read, brightspace.read, canvas.read):
        if not (found := read(items)):
            continue
        # A few names may fit a site's pattern by chance, so most of the work must fit it.
        taken = {item.path: item for hand_in in found.hand_ins for item in hand_in.items}
        inside = sum(map(_may_be_work, taken.values()))
        outside = sum(_may_be_work(item) for item in items if item.path not in taken)
        if inside >= outside:
            return replace(found, is_certain=inside > 0)
    return None


def _may_be_work(item: Item) -> bool:
    return is_code(item) or is_container(item)
