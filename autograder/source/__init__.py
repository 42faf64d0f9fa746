"""What can be learned from a student's source without running it."""
