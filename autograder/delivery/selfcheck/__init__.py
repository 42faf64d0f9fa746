"""The students' `python check.py`. Handouts carry it, so it needs no library but pytest."""
