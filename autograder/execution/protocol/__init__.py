"""The formats that the trusted process and the student's process share."""
