"""Run a notebook's cells as a kernel would, without one."""
