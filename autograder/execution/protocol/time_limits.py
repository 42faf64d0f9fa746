"""The time that code is given. The rubric's `seconds` of CPU time for one call sets all of it."""

# A batch of quick calls shares one allowance for this long, so each allowance is this much more.
SHARED_SECONDS = 0.1
# As multiples of `seconds`: how long one call may wait, and what a criterion's calls may take.
WAITING = 10
IN_ALL = 30
IN_ALL_ON_FAILED = 2  # On top of a task that failed, where the reference can stand in instead.
RECURSION_LIMIT = 1200  # The usual room, on top of the grader's own frames.
