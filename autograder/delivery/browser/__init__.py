"""One HTML file in which a student does the whole homework, with nothing installed."""
