"""Each module here is the kind of `check` of the same name.

Its `judge(run, criterion)` is called after the suites have run, and returns a `CriterionResult`.
"""
