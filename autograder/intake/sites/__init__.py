"""The downloads of course sites."""

from autograder.intake.candidates import Candidates
from autograder.intake.handins import Class
from autograder.intake.items import Item


def read_site(name: str, items: list[Item], candidates: Candidates) -> Class | None:
    return None
