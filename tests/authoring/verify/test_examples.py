import pytest

from autograder.authoring.verify import examples
from autograder.authoring.verify.sections import check_sections
from autograder.exercise.sheet import example_blocks


def problems(draft):
    return [
        problem for each in examples.check_examples(draft.exercise) for problem in each.problems
    ]


def test_each_false_example_is_named_with_its_place(draft):
    draft.replace("exercises/README.md", "750.0", "751.0")
    draft.replace("exercises/README.md", '["900 g", "1 kg"]', "nothing")
    draft.replace("exercises/amounts.py", "56.7", "57")
    draft.replace("exercises/test_examples.py", "== 250", "== 25")
    assert [problem.partition("\n")[0] for problem in problems(draft)] == [
        'README.md, line 29: `pantry.grams_of("rice")` gives 750.0, but the example says 751.0',
        "README.md, line 43: `print_heaviest(nothing)` raises"
        " NameError: name 'nothing' is not defined",
        'amounts.py, line 7: `to_grams("2 oz")` gives 56.7, but the example says 57',
        "test_examples.py::test_kilograms_become_grams fails: AssertionError: assert 250.0 == 25",
    ]


def test_examples_that_cannot_be_read_are_named(draft):
    draft.replace("exercises/README.md", ">>> to_grams", ">>>to_grams")
    draft.append("exercises/test_examples.py", "import no_such_module")
    sheet, tests = problems(draft)
    assert "lacks blank after >>>" in sheet
    assert tests.startswith("test_examples.py fails: ModuleNotFoundError")


def test_an_example_that_ends_the_process_is_named(draft):
    draft.append("exercises/README.md", "```pycon\n>>> import os; os._exit(0)\n```")
    assert problems(draft) == ["README.md, line 47: `import os; os._exit(0)` ended the program."]


@pytest.mark.slow
def test_an_example_that_hangs_is_stopped(draft, monkeypatch):
    monkeypatch.setattr(examples, "SECONDS", 3)
    draft.append("exercises/README.md", "```pycon\n>>> while True: pass\n```")
    (problem,) = problems(draft)
    assert "did not finish within" in problem


def test_a_hidden_test_that_would_never_run_is_named(draft):
    mark = "\n@pytest.mark.criterion"
    draft.append(
        "solutions/test_amounts.py",
        f"def test_a(): pass{mark}('gram')\ndef test_b(): pass{mark}('stock')\ndef test_c(): pass",
    )
    unmarked, misspelt, misplaced = problems(draft)
    assert "test_a has no `@pytest.mark.criterion" in unmarked
    assert "test_b is marked `gram`" in misspelt and "did you mean `grams`" in misspelt
    assert "test_c is marked `stock`, but the grader looks for those in test_pantry" in misplaced


def test_example_blocks_are_found_in_any_fence():
    sheet = "```sh\nls\n```\n- a\n  ```pycon\n  >>> 1\n  ```\n~~~python\n>>> 2\n~~~\n```\nx\n```"
    assert list(example_blocks(sheet)) == [(6, "  >>> 1\n"), (9, ">>> 2\n")]


def test_a_criterion_needs_a_section_and_hints(draft):
    draft.replace("exercises/README.md", "## Task 1:", "## Task 10:")
    draft.replace("exercises/rubric.toml", 'task = "2"', "")
    draft.replace("exercises/rubric.toml", 'hint = "Compare the amounts', "#")
    assert check_sections(draft.exercise).problems == (
        "README.md has no `## Task 1: ...` for `grams`.",
        "rubric.toml: key `task` of criteria entry `stock` is missing.",
        "rubric.toml: key `hints` of criteria entry `heaviest` is missing.",
    )
