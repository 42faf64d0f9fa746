"""Who is who. Gradebooks, overrides, the policy and the table of people all ask `Directory`."""

from autograder.results.people.students import Students, UnclearName

__all__ = ["Students", "UnclearName"]
