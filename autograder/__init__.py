"""Grade Python exercises: hidden pytest suites and syntax-tree rules award a rubric's stars."""

__version__ = "1.0.0"
