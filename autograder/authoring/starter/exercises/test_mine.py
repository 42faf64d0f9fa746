"""Task 3: your own tests.

A test is a function whose name starts with `test_`. It calls one of your
functions and uses `assert` to say what must come back:

    def test_shouting_makes_capitals():
        assert shout("hey") == "HEY"
"""

from words import count_vowels, most_vowels
