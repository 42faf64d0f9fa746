"""Everything that shows or stores a grade: the terminal, the pages and the output folder."""
