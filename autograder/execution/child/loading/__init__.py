"""Load the student's modules, the given ones and the stand-ins."""
