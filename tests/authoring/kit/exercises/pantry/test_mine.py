"""Task 3: your own tests."""

from amounts import to_grams
from pantry import Pantry
