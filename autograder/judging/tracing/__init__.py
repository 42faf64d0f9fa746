"""Show what the student's code did: `replay` gives a `call_trace`, which `step_table` folds."""
