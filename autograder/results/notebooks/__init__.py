"""A notebook's text and stored outputs as HTML, for the feedback page and for marking."""
