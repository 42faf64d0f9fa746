"""The part of the grader that runs inside the kernel of `nbgrader autograde`."""
