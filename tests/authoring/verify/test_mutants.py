import ast
import textwrap
from types import SimpleNamespace

import pytest

from autograder.authoring.verify.equivalents import declaration, normalised, read_equivalents
from autograder.authoring.verify.mutants import mutants_of
from autograder.base.errors import UsageError
from autograder.base.records import SourceFile
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference


def mutants(source, stub="", judges=()):
    exercise = SimpleNamespace(criteria=[SimpleNamespace(judges=judges)])
    file = SourceFile("code.py", textwrap.dedent(source))
    return list(mutants_of(file, SourceFile("code.py", stub), exercise))


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        ("a < b", ["a <= b", "a > b"]),
        ("a == b in c", ["a != b in c", "a == b not in c"]),
        ("a + b", ["a - b"]),
        ("a += b", ["a -= b"]),
        ("a and not b", ["a or not b", "a and b"]),
        ("x = 1, True", ["x = (2, True)", "x = (0, True)", "x = (1, False)"]),
        ("x = f'{a}:'", ["x = f'{a}:X'"]),
        ("x = sorted(a)", ["x = a"]),
        ("x = a.lower()", ["x = a"]),
        ("x = min(a, b)", ["x = a", "x = b", "x = max(a, b)"]),
        ("a.sort(key=b)", ["pass"]),
        ("raise ValueError('text' + str(1))", ["pass"]),
        ("while a is b:\n    break", ["a is not b", "pass"]),
    ],
)
def test_each_kind_of_change_is_made(code, changed):
    assert [mutant.change.new for mutant in mutants(code)] == changed


def test_what_no_suite_grades_is_left_alone():
    source = '''
        """Docstring."""
        __all__ = ["f"]
        @cache(maxsize=1)
        def f(a: Literal[1] | None) -> "int":
            """Docstring."""
            b: tuple[int, 2] = a
            assert a > 0, "text"
            return b
        if __name__ == "__main__":
            print(f(1))
    '''
    assert mutants(source) == []


def test_code_that_the_stub_holds_is_changed_only_if_it_is_judged():
    code = "LIMIT = True\ndef helper(): return False"
    assert [each.change.new for each in mutants(code, code, ["LIMIT"])] == ["LIMIT = False"]


def test_a_change_keeps_its_name_when_its_line_moves():
    code = "class A:\n    def f(self, a):\n        if a:\n            return -a"
    (before,), (after,) = mutants(code), mutants("import os\n\n" + code.replace("if a", "if self"))
    assert (before.line, after.line) == (4, 6)
    assert before.change == after.change
    assert (after.change.within, after.change.old) == ("A.f", "return -a")


def test_every_mutant_of_the_kit_compiles_and_can_be_declared(draft):
    changes = []
    for exercise in Kit.at().exercises():
        for file, stub in zip(read_reference(exercise), exercise.stubs, strict=True):
            for mutant in mutants_of(file, stub, exercise):
                compile(mutant.file.text, file.path, "exec")
                assert ast.dump(ast.parse(mutant.file.text)) != ast.dump(ast.parse(file.text))
                changes.append(mutant.change)
    entries = "\n".join(map(declaration, changes))
    draft.write("solutions/equivalent.toml", entries.replace('reason = ""', 'reason = "Why"'))
    assert set(read_equivalents(draft.exercise)) == set(map(normalised, changes))


def test_a_declaration_needs_a_reason(draft):
    draft.write("solutions/equivalent.toml", declaration(mutants("a + b")[0].change))
    with pytest.raises(UsageError, match=r"equivalent\.toml: key `reason` of mutants entry 1 is e"):
        read_equivalents(draft.exercise)
