"""Otter master notebooks, rewritten as the nbgrader source notebooks that the import reads."""
