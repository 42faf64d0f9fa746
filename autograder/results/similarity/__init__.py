"""Pairs of submissions that share code which is rare in their class."""
