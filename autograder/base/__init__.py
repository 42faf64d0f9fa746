"""Records, errors and text that every other folder may use."""
