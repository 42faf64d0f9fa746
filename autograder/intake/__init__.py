"""From the paths on the command line to `Submission` records."""

from autograder.intake.reading import Intake, read
from autograder.intake.wildcards import expand_wildcards

__all__ = ["Intake", "expand_wildcards", "read"]
