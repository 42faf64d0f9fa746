"""The runner for the browser's page, which has one interpreter and no processes."""
