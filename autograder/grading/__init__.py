"""One run: read the work, judge it, score it and write the results."""
