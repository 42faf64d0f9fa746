"""An exercise's history of marks, comments, answers and imports.

Nothing is ever deleted: each change adds a step, and so does undoing one. Steps can be saved while
a run is in progress.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from autograder.base.errors import UsageError
from autograder.base.input_ledger import Answer
from autograder.results.store.database import Damaged, Store, Transaction
from autograder.results.store.decisions import KINDS, Decision, Key, SavedAnswer

STEP = "step"
_CHANGED = "Not done: that was changed in another tab. The page now shows the change."
_NAMES = {kind: name for name, kind in KINDS.items()}
D = TypeVar("D", bound=Decision)


class OutOfDate(UsageError):
    """What a browser tab showed has changed since, in another tab or in a new run."""


@dataclass(frozen=True, slots=True)
class _StoredStep:
    label: str
    made: list[tuple[str, Any]]  # Pairs of a name in `KINDS` and a decision.
    removed: list[tuple[str, Any]]
    can_undo: bool = True
    undoes: int = 0


@dataclass(frozen=True, slots=True)
class HistoryStep:
    number: int  # From 1.
    label: str
    changes: Mapping[Key, Decision | None]  # None for one that it removed.


class History:
    """The steps, held in memory. `refresh` reads those that other tabs or runs have added."""

    def __init__(self, store: Store, exercise: str) -> None:
        self._store, self._exercise, self._lock = store, exercise, threading.Lock()
        self.steps: list[HistoryStep] = []
        self._undoable: dict[int, HistoryStep] = {}
        self._past: defaultdict[Key, list[tuple[int, Decision | None]]] = defaultdict(list)
        self._current: dict[Key, Decision] = {}
        self.refresh()

    @property
    def version(self) -> int:
        """The number of the latest step."""
        return len(self.steps)

    @property
    def last_undoable(self) -> HistoryStep | None:
        return next(reversed(self._undoable.values()), None)

    def refresh(self) -> "History":
        with self._lock, self._store.reading() as records:
            self._catch_up(records)
        return self

    def current(self, kind: type[D]) -> list[D]:
        """Oldest first."""
        return [each for each in self._current.values() if isinstance(each, kind)]

    def answers(self) -> dict[str, Answer]:
        """By the keys of their questions."""
        return {each.about: each.answer for each in self.current(SavedAnswer)}

    def removed_keys(self) -> set[Key]:
        """The keys of the decisions that were removed with Remove, rather than with Undo."""
        steps = self._undoable.values()
        return {key for step in steps for key, made in step.changes.items() if made is None}

    def changes(self, since: int) -> list[tuple[int, Key, Decision | None]]:
        return [(s.number, *change) for s in self.steps[since:] for change in s.changes.items()]

    def save(
        self,
        label: str,
        decisions: Iterable[Decision] = (),
        remove: Iterable[Decision] = (),
        seen: int | None = None,
        can_undo: bool = True,
    ) -> int:
        """Save one step to disk. Returns its number, which is the history's new version.

        `seen` is the version that the user saw. Replacing a later decision raises `OutOfDate`.
        """
        decisions, remove = list(decisions), list(remove)
        with self._lock, self._store.writing() as records:
            self._catch_up(records)
            for key, new in _changes(decisions, remove).items() if seen is not None else ():
                if self._current.get(key) not in (new, self._at(key, seen or 0)):
                    raise OutOfDate(_CHANGED)
            number = self.version + 1
            put_step(records, self._exercise, number, label, decisions, remove, can_undo)
        self.refresh()
        return number

    def undo(self, number: int | None = None) -> HistoryStep | None:
        """Take back a step, by default the latest. Returns that step, or None if there is none."""
        with self._lock, self._store.writing() as records:
            self._catch_up(records)
            step = self.last_undoable if number is None else self._undoable.get(number)
            if step is None:
                return None
            restored, removed = [], []
            for key, made in step.changes.items():
                if self._current.get(key) != made:
                    raise OutOfDate(_CHANGED)
                if before := self._at(key, step.number - 1):
                    restored.append(before)
                elif made:
                    removed.append(made)
            label, new = f"Undo: {step.label}", self.version + 1
            put_step(records, self._exercise, new, label, restored, removed, False, step.number)
        self.refresh()
        return step

    def _at(self, key: Key, version: int) -> Decision | None:
        return next((each for at, each in reversed(self._past[key]) if at <= version), None)

    def _catch_up(self, records: Transaction) -> None:
        new = records.get(self._exercise, STEP, _StoredStep, first=_key(self.version + 1))
        for name, stored in new.items():
            if name != _key(self.version + 1):
                raise Damaged("a step of its history is missing")
            changes = _changes(map(_decision, stored.made), map(_decision, stored.removed))
            self.steps.append(step := HistoryStep(self.version + 1, stored.label, changes))
            self._undoable.pop(stored.undoes, None)
            if stored.can_undo:
                self._undoable[step.number] = step
            for key, decision in changes.items():
                self._past[key].append((step.number, decision))
                self._current.pop(key, None)
                if decision:
                    self._current[key] = decision


def put_step(
    records: Transaction,
    exercise: str,
    number: int,
    label: str,
    decisions: Iterable[Decision],
    remove: Iterable[Decision] = (),
    can_undo: bool = True,
    undoes: int = 0,
) -> None:
    made, removed = ([(_NAMES[type(each)], each) for each in part] for part in (decisions, remove))
    records.put(exercise, STEP, {_key(number): _StoredStep(label, made, removed, can_undo, undoes)})


def _key(number: int) -> str:
    return f"{number:09}"


def _decision(stored: tuple[str, Any]) -> Decision:
    try:
        return msgspec.convert(stored[1], KINDS[stored[0]])
    except (KeyError, msgspec.MsgspecError) as error:
        raise Damaged(f"a decision cannot be read: {error}") from error


def _changes(made: Iterable[Decision], removed: Iterable[Decision]) -> dict[Key, Decision | None]:
    return {**{each.key: None for each in removed}, **{each.key: each for each in made}}
