"""Show what the student's code did: `replay` records a trace, and `step_table` shortens it."""
