"""Only here for the notebooks of existing nbgrader courses, which import it by this name."""
