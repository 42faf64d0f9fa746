"""Fetch work from Canvas, and post grades to it."""
