"""Serve a suite that runs apart, in the host's process."""
