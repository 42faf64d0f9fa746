"""The units of weight. This module is given."""

GRAMS_IN = {"g": 1, "kg": 1000, "oz": 28.35}
