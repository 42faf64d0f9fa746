"""From the paths on the command line to `Submission` records."""

from autograder.intake.reading import Intake, read

__all__ = ["Intake", "read"]
