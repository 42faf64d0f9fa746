"""Several homeworks for one class, and Canvas's API."""
