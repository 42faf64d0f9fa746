"""What can be learned from a student's source without running it."""

DATA_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".dat")  # Data files that code may open.
