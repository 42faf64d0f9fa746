"""Judge a program that is run as `python file`."""
