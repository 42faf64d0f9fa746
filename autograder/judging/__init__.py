"""From a submission to its grade, in trusted worker processes."""
