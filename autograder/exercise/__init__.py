"""Exercises as data: where a kit keeps them, their rubrics and their known mistakes."""
