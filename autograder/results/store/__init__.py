"""All that a results folder remembers, in one SQLite file."""
