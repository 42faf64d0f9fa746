"""Answer a suite that runs in the other process."""
