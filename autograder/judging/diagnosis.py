"""Facts about an exercise that the hints need. They are worked out once for the whole class."""

import ast
from functools import cached_property

from autograder.judging.general_hints import none_values
from autograder.judging.known_mistakes import KnownMistakes
from autograder.source.bindings import functions_in
from autograder.source.handed_out import Handout
from autograder.source.pieces import kit_statements


class Diagnoser:
    def __init__(self, handout: Handout) -> None:
        self._handout = handout
        self.known_mistakes = KnownMistakes(handout)

    @cached_property
    def gives_value(self) -> dict[str, bool]:
        """For each function, whether it must return a value. Unclear functions are left out."""
        reference, known = self._handout.reference, {}
        stubs = (each for file in self._handout.exercise.stubs for each in kit_statements(file))
        for owner, node in functions_in(self._handout.reference_statements if reference else stubs):
            if reference or node.returns:
                name, text = f"{owner}.{node.name}".lstrip("."), ast.unparse(node.returns or node)
                if not (none_values.gives_value(node) if reference else text != "None"):
                    known[name] = False
                elif "None" not in text and "Optional" not in text:
                    known[name] = True
        return known
