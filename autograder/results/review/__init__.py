"""`grade review`: a local web app for marking by hand. It never runs a student's code."""
