"""`grade review`: a local web app for marking by hand, and for answering a run's questions."""
