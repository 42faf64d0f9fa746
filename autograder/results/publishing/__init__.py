"""From verdicts to the output folder, which keeps enough to do it again without grading."""
