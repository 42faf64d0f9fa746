"""The Python that runs inside the page. All of it shares one interpreter with the student's."""
