"""Keep each homework's ordinary results folder up to date, and skip those that already are."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.api import grade
from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of_facts
from autograder.base.output_names import RESULTS, STATE, STORE
from autograder.base.records import Person, Results
from autograder.base.stamps import stamp_of
from autograder.grading.steps import regrade
from autograder.judging.reuse_keys import exercise_version, grader_version
from autograder.results.policy.penalties import Policy
from autograder.results.policy.policy_file import FROM_TERM
from autograder.results.reports.results_file import read_results
from autograder.results.store.database import Store
from autograder.results.store.encoding import encode
from autograder.results.store.saved_runs import load_run, outlines
from autograder.term.term_file import Homework

_KIND, _OWNERS = "term_run", "term_owners"


@dataclass(frozen=True, slots=True)
class LastRun:
    inputs: str = ""  # A stamp of all that it read.
    outputs: str = ""  # A stamp of the results folder afterwards. Saving a mark changes it.
    policy: str = ""  # The policy that the results were scored with, as JSON.
    given: tuple[str, ...] = ()  # The options that came from the term's file.


class HomeworkFolders:
    def __init__(self, out: Path, kit: Path | None, jobs: int | None) -> None:
        self._out, self._kit, self._jobs, self._store = out, kit, jobs, Store(out)
        self._grader = grader_version()

    def graded(self, homework: Homework, plain: Policy | None) -> Results | None:
        """None if no work has come in. The `plain` policy has no extensions or slip days yet."""
        folder, last = self._out / homework.name, self._last(homework)
        has_results = os.path.exists(folder / RESULTS) or os.path.exists(folder / STORE)
        has_work = _holds_anything(homework.submissions)
        if not (has_results or has_work):
            return None
        inputs = self._inputs(homework)
        if (inputs, self._outputs(homework)) == (last.inputs, last.outputs):
            return read_results(folder)
        if plain and has_results:
            if not last.outputs:  # It was graded by itself, perhaps with an older version.
                grade(exercise=homework.name, out=folder, jobs=self._jobs, kit=self._kit)
            _refuse_to_lose_dates(homework, folder)
        say(f"Grading {homework.name}")
        text = (last.policy or encode(plain).decode()) if plain else ""
        policy = self._policy_file(homework, text)
        files = {"gradebook": homework.gradebook, "people": homework.people, "policy": policy}
        given = tuple(name for name, path in files.items() if path)
        results = grade(
            [homework.submissions] * has_work,
            homework.name,
            out=folder,
            jobs=self._jobs,
            kit=self._kit,
            take_as="class" if has_work else None,
            gradebook=homework.gradebook,
            column=homework.column if homework.gradebook else None,
            bonus_worth=homework.bonus_worth if homework.gradebook else None,
            people=homework.people,
            policy=policy,
            forget=[name for name in last.given if name not in given and has_results],
            show_progress=True,
        )
        # After a grader error, try again next time. A problem with the files would only recur.
        if unjudged := [each.id for each in results.grades if each.unjudged]:
            run = load_run(Store(folder), homework.name)
            inputs *= all(run and (run.work[n].problem or run.work[n].doubt) for n in unjudged)
        self._save(homework, LastRun(inputs, self._outputs(homework), text, given))
        return results

    def rescored(self, homework: Homework, policy: Policy) -> Results | None:
        """The results under this policy, or None if the folder already shows those."""
        last, text = self._last(homework), encode(policy).decode()
        if text == last.policy:
            return None
        self._save(homework, replace(last, outputs=""))  # In case of a kill from here on.
        results = regrade(self._out / homework.name, policy=self._policy_file(homework, text))
        self._save(homework, replace(last, outputs=self._outputs(homework), policy=text))
        return results

    def owners_of_lost_work(self, name: str, owners: Mapping[str, list[Person]]) -> list[Person]:
        """Remember the homework's `owners`, by submission. Returns those of the ones now gone."""
        known = self._store.get(name, _OWNERS, dict[str, list[Person]]).get("")
        # Before the term first graded it, it may have been graded by itself.
        former = () if known else outlines(Store(self._out / name))[name].former
        every = {each.id: [Person(0, each.student)] for each in former} | (known or {}) | {**owners}
        if every != known:
            self._store.put(name, _OWNERS, {"": every})
        return [each for key in every.keys() - owners.keys() for each in every[key]]

    def _last(self, homework: Homework) -> LastRun:
        return self._store.get(homework.name, _KIND, LastRun).get("", LastRun())

    def _save(self, homework: Homework, run: LastRun) -> None:
        self._store.put(homework.name, _KIND, {"": run})

    def _policy_file(self, homework: Homework, text: str) -> Path | None:
        if not text:
            return None
        path = self._out / STATE / f"{homework.name}{FROM_TERM}"
        path.write_text(text, encoding="utf-8")
        return path

    def _inputs(self, homework: Homework) -> str:
        runs = outlines(Store(self._out / homework.name)).values()
        given = [path for run in runs for path in run.options.files if FROM_TERM not in path.name]
        paths = filter(None, (homework.submissions, homework.gradebook, homework.people, *given))
        stamp = stamp_of(set(map(Path.absolute, paths)), leave_out=[self._out])
        is_absent = [each is None for each in (homework.due, homework.gradebook, homework.people)]
        options = (homework.column, homework.bonus_worth, is_absent)
        versions = (self._grader, exercise_version(homework.exercise))
        return digest_of_facts([stamp, options, versions])

    def _outputs(self, homework: Homework) -> str:
        return stamp_of([self._out / homework.name])


def _refuse_to_lose_dates(homework: Homework, folder: Path) -> None:
    """A homework that was first graded by itself may have a policy, which the term's replaces."""
    run = outlines(Store(folder)).get(homework.name)
    if not run or not (policy := run.options.policy) or policy.name.endswith(FROM_TERM):
        return
    given = {t.isoformat() for t in (*homework.extensions.values(), *homework.handed_in.values())}
    if any(m.reason not in given for m in run.policy_times if m.criterion != "gradebook"):
        raise UsageError(
            f"It was graded with {policy.name}. Copy that file's `extensions` and `handed_in` into"
            f" this homework in term.toml, or run `grade --out {folder} --forget policy`."
        )


def _holds_anything(path: Path) -> bool:
    return any(n[0] != "." for n in os.listdir(path)) if path.is_dir() else path.exists()
