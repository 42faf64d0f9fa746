"""Match names and ids to students, for gradebooks, overrides, the policy and the people file."""
