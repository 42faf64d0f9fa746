"""Who is who. Gradebooks, overrides, the policy and the table of people all ask `Directory`."""

from autograder.results.people.directory import Directory
from autograder.results.people.matching import certain_people
from autograder.results.people.people_table import read_people
from autograder.results.people.students import Students, UnclearName

__all__ = ["Directory", "Students", "UnclearName", "certain_people", "read_people"]
