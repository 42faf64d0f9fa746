"""`runs = "together"`: the suites run in the student's process, and this side hears how."""
