"""Audit an exercise: does it grade fairly, are its examples right, and does it leak answers?"""
