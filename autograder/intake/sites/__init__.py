"""The downloads of course sites. Each reader gives None for what is not its site's."""

from autograder.intake.candidates import Candidates
from autograder.intake.filenames import split
from autograder.intake.handins import Class
from autograder.intake.items import Folder, Item
from autograder.intake.sites import blackboard, brightspace, canvas, gradescope, moodle, nbgrader


def read_site(name: str, items: list[Item], candidates: Candidates) -> Class | None:
    """The class in the folder `name`, if a site laid its items out."""
    if found := gradescope.read(items) or nbgrader.read(name, items, candidates):
        return found
    for read in (moodle.read, blackboard.read, brightspace.read, canvas.read):
        if (found := read(items)) and _is_most(found, items, candidates):
            return found
    return None


def _is_most(found: Class, items: list[Item], candidates: Candidates) -> bool:
    """One folder that kept its site's name does not make the other students strays."""
    strays = set(found.strays)
    others = sum(
        candidates.is_personal(split(item.name)[0])
        for item in items
        if item.name in strays and (isinstance(item, Folder) or split(item.name)[1] != "other")
    )
    return others <= len(items) - len(strays)
