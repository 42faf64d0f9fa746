"""Fill in a copy of a course site's gradebook, or of nbgrader's database."""
