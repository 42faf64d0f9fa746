"""The runner that `grade` uses: a sandboxed process for each student, and its limits."""
