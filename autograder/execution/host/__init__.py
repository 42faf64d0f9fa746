"""The trusted side of the process boundary."""
