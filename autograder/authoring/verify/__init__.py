"""Audit an exercise: is it fair, are its examples true, does it keep its secrets?"""
