"""Run a student's code in a process of its own. `host` is trusted, and `child` is not."""
