"""Work out which exercise some files are for, and which of its tasks they answer."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from autograder.base.errors import UsageError
from autograder.base.name_folding import squashed
from autograder.base.records import SourceFile
from autograder.exercise.model import Exercise, is_test_file, is_test_module
from autograder.exercise.notebook import Notebook
from autograder.exercise.tables import read_text
from autograder.intake.filenames import as_copy, is_generic
from autograder.source.cell_matching import changed_answers, is_copy, resemblance
from autograder.source.definitions import answered

Task = tuple[str, str]  # An exercise's name and a target's.

_BINDING = re.compile(r"\n(?:(?:def|class) +(\w+)|(\w+) *[:=])")
_DEFINITION = re.compile(r"(?m)^[ \t]*(?:async +def|def|class) +(\w+)")
_ENOUGH_WORKS = 25


class Candidates:
    """The exercises that the input may be for: the one named, or all of the kit's."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        self.exercises = exercises
        rules = [read_text(each.folder / each.rules) for each in exercises if each.rules]
        self._rules = {_first_words(text): set(_DEFINITION.findall(text)) for text in rules}
        self._rules_names = {squashed(each.rules.removesuffix(".py")) for each in exercises}
        handout = [file for exercise in exercises for file in exercise.handout_files]
        self._notebooks = {each.name: each.notebook for each in exercises if each.notebook}
        stems = [file.path.removesuffix(".py") for file in handout]
        stems += [notebook.path.stem for notebook in self._notebooks.values()]
        self._stems = {
            squashed(stem): stem for stem in [*(each.name for each in exercises), *stems]
        }
        spellings = sorted(map(_any_spelling, self._stems.values()), key=len, reverse=True)
        self._any_stem = re.compile(rf"(?i)(?<![^\W\d_])(?:{'|'.join(spellings)})(?![^\W\d_])")
        self._given = {file.text for exercise in exercises for file in exercise.given}
        self._handed_out = {file.text.strip() for file in handout}
        self._script_stubs = {
            squashed(stub.path.removesuffix(".py")): (exercise.name, stub.path)
            for exercise in exercises
            for stub in exercise.stubs
            if _needs_no_definition(stub, exercise)
        }
        self.stems_seen: set[str] = set()  # The handouts' names that `is_personal` has met.
        self._tasks_for = lru_cache(maxsize=4096)(self._find_tasks)

    def handout_stem(self, stem: str) -> str | None:
        """The handout's own spelling of a file's name."""
        return self._stems.get(squashed(stem))

    def is_stub(self, stem: str) -> bool:
        name = f"{self.handout_stem(stem)}.py"
        return any(stub.path == name for exercise in self.exercises for stub in exercise.stubs)

    def without_stub_name(self, stem: str) -> str:
        """`ada` for `ada_folds`."""
        return self._any_stem.sub("", stem).strip(" _-.") or stem

    def is_handed_out(self, file: SourceFile) -> bool:
        return file.text.strip() in self._handed_out

    def is_self_check(self, file: SourceFile) -> bool:
        """Whether it is the handout's `check.py` or rules. Two signs must agree."""
        if '"_checker' in file.text or "'_checker" in file.text:
            return _stem(file) == "check" or file.text.startswith('"""Self-check: run')
        tests = self._rules.get(_first_words(file.text))
        if not tests:
            return False
        return _stem(file) in self._rules_names or tests >= set(_DEFINITION.findall(file.text))

    def is_personal(self, stem: str) -> bool:
        """Whether a name may be a student's, unlike `src` or `my_folds_v2`."""
        self.stems_seen.update(self._any_stem.findall(stem))
        return not is_generic(self._any_stem.sub(" file ", stem))

    def mentions(self, files: Iterable[SourceFile]) -> set[Task]:
        """The targets that the files bind, if only as stubs. Quick, since nothing is parsed."""
        files = list(files)
        cells = {(n, c.name) for n, notebook, _ in self._copies(files) for c in notebook.cells}
        return cells | {
            task
            for file in files
            if file.text not in self._given
            for defined, assigned in _BINDING.findall(f"\n{file.text}")
            for task in self._tasks_for(defined or assigned)
        }

    def answers(self, files: Iterable[SourceFile]) -> set[Task]:
        """The targets that the files really define, and the scripts that they fill in."""
        files = list(files)
        scripts = {
            self._script_stubs[stem]
            for file in (files if self._script_stubs else ())
            if (stem := _stem(file)) in self._script_stubs
            and file.text.strip()
            and not self.is_handed_out(file)
        }
        copies = self._copies(files)
        cells = {(name, cell) for name, own, file in copies for cell in changed_answers(own, file)}
        return (scripts | cells) | {
            (exercise.name, target)
            for file in files
            for name in {name for name, _ in self.mentions([file])}
            for exercise in self.exercises
            if exercise.name == name
            for target in answered(file, exercise)
        }

    def recognise(self, files: Sequence[SourceFile]) -> bool:
        """Whether the files are plainly for an exercise. One everyday name, as `draw`, is not."""
        if self._copies(files):
            return True
        found: set[Task] = set()
        for file in (file for file in files if file.text not in self._given):
            if _stem(file) in self._script_stubs and file.text.strip():
                return True
            names = _DEFINITION.findall(file.text)
            tasks = self.mentions([file]).union(*map(self._tasks_for, names))
            if tasks and _stem(file) in self._stems and not is_test_file(file):
                return True
            found |= tasks
        most = max(_per_exercise(found).values(), default=0)
        return most > 1 or any("_" in target for _, target in found)

    def is_complete(self, answers: set[Task]) -> bool:
        """Whether every required task of some exercise is answered."""
        return any(
            all(
                (exercise.name, target) in answers
                for criterion in exercise.criteria
                if not criterion.is_bonus
                for target in (*criterion.targets, *criterion.scripts)
            )
            and (not exercise.notebook or exercise.name in dict(answers))
            for exercise in self.exercises
        )

    def commonest_exercise(self, works: Iterable[Sequence[SourceFile]]) -> Exercise | None:
        """The exercise that most of the works are for; None if none of them tells."""
        counts: Counter[str] = Counter()
        for files in works:
            evidence = _per_exercise(self.answers(files)) or self._evidence(files)
            counts.update(_highest(evidence))
            if counts.total() >= _ENOUGH_WORKS and len(_highest(counts)) == 1:
                break
        commonest = _highest(counts)
        if len(commonest) > 1:
            raise UsageError(
                f"The work fits {' and '.join(commonest)} equally well: choose with --exercise."
            )
        return next((each for each in self.exercises if each.name in commonest), None)

    def other_than(self, exercise: Exercise, files: Sequence[SourceFile]) -> str | None:
        """The name of another exercise that the files are plainly for."""
        evidence = self._evidence(files)
        own = evidence.pop(exercise.name, 0)
        other, count = max(evidence.items(), key=lambda pair: pair[1], default=(None, 0))
        if count < 2:
            return None
        # Work for this exercise counts, whatever else is there. One shared name is not enough.
        answers = _per_exercise(self.answers(files))
        if count < 2 * own + 2:  # This exercise's stubs are there too, so count only answers.
            return other if answers[other or ""] > 1 and not answers[exercise.name] else None
        is_own = answers[exercise.name] > (1 if own <= 2 and answers[other or ""] else 0)
        return None if is_own else other

    def _copies(self, files: Sequence[SourceFile]) -> list[tuple[str, Notebook, SourceFile]]:
        """Each file that is a copy of an exercise's notebook, with the closest such exercise."""
        copies = []
        for file in (each for each in files if each.document and self._notebooks):
            name = max(self._notebooks, key=lambda n: resemblance(self._notebooks[n], file))
            copies += [(name, self._notebooks[name], file)] * is_copy(self._notebooks[name], file)
        return copies

    def _evidence(self, files: Sequence[SourceFile]) -> Counter[str]:
        evidence = _per_exercise(self.mentions(files))
        names = {file.path.rpartition("/")[2] for file in files if file.text not in self._given}
        for exercise in self.exercises:
            own = {stub.path for stub in exercise.stubs if not is_test_module(stub.path)}
            own |= {f"{exercise.name}.py", f"{exercise.name}.ipynb"}
            evidence[exercise.name] += len(names & own)
        return +evidence

    def _find_tasks(self, name: str) -> list[Task]:
        targets = ((exercise.name, exercise.target_for(name)) for exercise in self.exercises)
        return [(exercise, target.name) for exercise, target in targets if target]


def tests_in(source: SourceFile) -> set[str]:
    return set(re.findall(r"(?m)^[ \t]*def +(test\w*)", source.text))


def _per_exercise(tasks: set[Task]) -> Counter[str]:
    # Any script may have a `main`.
    return Counter(exercise for exercise, target in tasks if target != "main")


def _needs_no_definition(stub: SourceFile, exercise: Exercise) -> bool:
    """Whether a stub can be answered without defining a function: a script, or constants."""
    judged = {name for criterion in exercise.criteria for name in criterion.judges}
    is_bare = not _DEFINITION.search(stub.text) and not is_test_module(stub.path)
    return is_bare or stub.path in judged


def _stem(file: SourceFile) -> str:
    stem = file.path.rpartition("/")[2].rpartition(".")[0]
    return squashed(as_copy(stem, bare_numbers=True).original)


def _first_words(text: str) -> tuple[str, ...]:
    return tuple(text[:400].split(maxsplit=20)[:20])


def _any_spelling(stem: str) -> str:
    return r"[\W_]?".join(map(re.escape, stem.split("_")))


def _highest(scores: Counter[str]) -> list[str]:
    best = max(scores.values(), default=0)
    return sorted(name for name, score in scores.items() if score == best)
