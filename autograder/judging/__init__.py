"""Turn a submission into its grade. This runs in trusted worker processes."""
