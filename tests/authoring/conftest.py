collect_ignore = ["kit"]  # Its test files belong to an exercise.
