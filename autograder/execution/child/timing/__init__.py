"""Stop code that does not end."""
