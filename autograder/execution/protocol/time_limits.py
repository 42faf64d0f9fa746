"""Time limits. All follow from the rubric's `seconds`, the CPU time that one call may take."""

# A batch restarts its timer only this often, so each call is allowed this much extra.
SHARED_SECONDS = 0.1
# As multiples of `seconds`: how long one call may sleep, and all calls of a criterion may take.
WAITING_FACTOR = 10
CRITERION_FACTOR = 30
# For a criterion that builds on a failed task. It gets another try with stand-ins in any case.
CRITERION_FACTOR_AFTER_FAILURE = 2
