"""Time `grade` against nbgrader, Otter and a pytest loop. See docs/benchmarks.md."""
