"""An instructor's folder with two small homeworks, in which `grade` runs without its workers."""

import shlex
from pathlib import Path

import autograder
from autograder.base.records import CriterionResult, Grade, Outcome
from autograder.cli import main
from autograder.grading.steps import regrade
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.store.decisions import SavedAnswer
from tests.folders import write_files
from tests.results.publishing.runs import save_marks

CRITERION = """
[[criteria]]
id = "{star}"
task = "{task}"
title = "{star}"
suite = "test_{star}.py"
judges = ["{name}_{star}"]
hint = "Read."
"""
ON_TIME = (
    'due = 2020-03-09T12:00:00Z\npenalty_per_day = 0.5\n[handed_in]\nbob = "2020-03-09 08:00Z"\n'
)


def code(stars, name="hw1", note=""):
    return (
        f"def {name}_a(x):\n    return {2 if stars else 5} * x\n\n"
        f"def {name}_b(x):\n    return x + {1 if stars > 1 else 7}\n"
    ) + (note and f"# {note}\n")


def kit(name):
    criteria = "".join(CRITERION.format(star=s, task=n, name=name) for n, s in enumerate("ab", 1))
    stub = "".join(f"def {name}_{star}(x):\n    raise NotImplementedError\n" for star in "ab")
    test = "from {0} import {0}_{1}\n\ndef test_it():\n    assert {0}_{1}(3) == {2}\n"
    return {
        f"kit/exercises/{name}/rubric.toml": f'title = "{name}"\nstubs = ["{name}.py"]\n{criteria}',
        f"kit/exercises/{name}/{name}.py": stub,
        f"kit/exercises/{name}/README.md": f"# {name}\n",
        f"kit/exercises/{name}/test_examples.py": "",
        f"kit/solutions/{name}/{name}.py": code(2, name),
        f"kit/solutions/{name}/test_a.py": test.format(name, "a", 6),
        f"kit/solutions/{name}/test_b.py": test.format(name, "b", 4),
    }


def judged_by_its_text(work, exercise):
    text = "".join(file.text for file in work.files)
    criteria = tuple(
        CriterionResult(star, star, earned, Outcome.PASSED if earned else Outcome.FAILED)
        for star, earned in (("a", "2 * x" in text), ("b", "x + 1" in text))
    )
    return Grade(work.id, work.student, exercise.name, criteria, work.origin)


class Course:
    """Its commands are run in `root`, which must be the working directory."""

    def __init__(self, root):
        self.root, self.out = write_files(root, kit("hw1") | kit("hw2")), Path("grades")

    def put(self, files):
        """A number stands for work with that many stars, of hw2 if its path says so."""
        for path, text in files.items():
            name = "hw2" if "hw2" in path else "hw1"
            write_files(self.root, {path: code(text, name) if isinstance(text, int) else text})

    def run(self, arguments, kit="--kit kit"):
        return main(shlex.split(f"{arguments} {kit} --jobs 1"))

    @property
    def results(self):
        return autograder.read_results(self.out)

    @property
    def scores(self):
        return {grade.id: grade.score for grade in self.results.grades}

    def mark(self, student, criterion, earned):
        save_marks(Marking(self.out), [Mark(student, criterion, earned)])

    def answer(self, path, option):
        """As `grade review` does. `option` is an answer, or the position of one."""
        marking = Marking(self.out)
        (question,) = (each for each in marking.run.ledger.questions if each.path == path)
        answer = question.options[option] if isinstance(option, int) else option
        marking.history.save("", [SavedAnswer(question.key, answer, path, question.message)])
        return regrade(self.out)
