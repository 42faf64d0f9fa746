"""What students receive: an exercise's folder, with the self-check and nothing of the solutions."""
