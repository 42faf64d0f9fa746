"""Take a student's name out of their code, their file names and their feedback."""

import builtins
import keyword
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, TypeVar

from autograder.base.name_folding import rotations, squashed
from autograder.base.records import Grade, Submission

HIDDEN = "▒▒▒"
# A number, or letters up to where camel case starts another word.
_WORD = re.compile(r"\d+|[^\W\d_](?:(?!(?<=[^A-Z])[A-Z])[^\W\d_]|[\u0300-\u036f])*")
_MOST_WORDS_IN_A_NAME = 4
_SAMPLE = 40
_folded = lru_cache(20_000)(squashed)
T = TypeVar("T")


class Vocabulary:
    """Words that most students use. They are not hidden, so Max's `max(hand)` stays readable."""

    def __init__(self, work: Sequence[Submission]) -> None:
        sample = work[:_SAMPLE]
        counts = Counter(
            word for each in sample for word in {w for f in each.files for w in _words(f.text)}
        )
        self.words = {word for word, count in counts.items() if count > max(2, len(sample) / 2)}
        self.words |= {word.lower() for word in (*dir(builtins), *keyword.kwlist)}
        names = Counter(
            name for each in work for name in {PurePosixPath(f.path).name for f in each.files}
        )
        self.file_names = {name for name, count in names.items() if count > 1}


class NameHider:
    def __init__(self, grade: Grade, work: Submission, common: Vocabulary) -> None:
        origin = grade.origin
        names = [grade.student, grade.id, origin.site_id, origin.student_number, origin.group]
        names.append(origin.email.partition("@")[0])
        for each in grade.people:
            names += [each.name, each.login, each.student_number, each.email.partition("@")[0]]
        parts = [_words(name) for name in names]
        # A short number is more likely part of the answer.
        self._own = {w for each in parts for w in each if len(w) > (3 if w.isdigit() else 1)}
        self._joined = {form for each in parts if each[1:] for form in rotations(each)}
        self._joined |= self._own
        self._lengths = set(map(len, self._joined))
        self._own -= common.words
        self._long = [form for form in self._joined - common.words if len(form) > 7]
        self._paths: dict[str, str] = {}
        for number, file in enumerate(work.files, 1):
            path = PurePosixPath(file.path)
            is_shared = path.name in common.file_names and path.name not in self._paths.values()
            self._paths[file.path] = path.name if is_shared else f"file-{number}{path.suffix}"
        longest_first = sorted(self._paths, key=len, reverse=True)
        self._any_path = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def text(self, text: str) -> str:
        text = self._any_path.sub(lambda match: self._paths[match[0]], text)
        matches = list(_WORD.finditer(text))
        words = [_folded(match[0]) for match in matches]
        hidden = {
            at
            for at, word in enumerate(words)
            if word in self._own or any(form in word for form in self._long)
        }
        # Canvas knows "Ada Sample" only as `sampleada`, so try neighbours run together.
        for count in range(2, _MOST_WORDS_IN_A_NAME + 1):
            for at in range(len(words) - count + 1):
                run = words[at : at + count]
                is_possible = sum(map(len, run)) in self._lengths and not "".join(run).isdigit()
                if is_possible and not self._joined.isdisjoint(rotations(run)):
                    hidden.update(range(at, at + count))
        pieces, end = [], 0
        for at in sorted(hidden):
            pieces += [text[end : matches[at].start()], HIDDEN]
            end = matches[at].end()
        return "".join([*pieces, text[end:]])

    def record(self, value: T) -> T:
        """A copy with names hidden in every text, except the rubric's ids and titles."""
        item: Any = value
        if type(item) is str:
            item = self.text(item)
        elif isinstance(item, tuple):
            item = tuple(map(self.record, item))
        elif is_dataclass(item) and not isinstance(item, type):
            names = {each.name for each in fields(item)} - {"id", "criterion", "title"}
            item = replace(item, **{name: self.record(getattr(item, name)) for name in names})
        hidden: T = item
        return hidden


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]
