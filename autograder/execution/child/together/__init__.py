"""Run a suite in the student's own process, as plain pytest would."""
