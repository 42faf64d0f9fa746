"""The instructor's marks and comments, from CSV files and from `grade review`."""
