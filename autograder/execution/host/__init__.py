"""The half of running a student's code that stays in the grader's own, trusted process."""
