"""Run the student's scripts, in whichever files they were found."""

import os
from collections.abc import Callable, Collection
from functools import partial
from typing import NoReturn

from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.notebook_names import notebook_names
from autograder.execution.child.scripts.script_runner import ScriptRunner
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message


class Scripts:
    def __init__(
        self, plan: Plan, loader: Loader, stand_ins: Collection[str], stop: Callable[..., NoReturn]
    ) -> None:
        self._plan, self._give_up, self._folder = plan, partial(stop, "input", None), os.getcwd()
        meant = plan["targets"].items() if stand_ins else ()
        self._stand_ins = {word: loader.values[name] for word, name in meant if name in stand_ins}
        self._running: ScriptRunner | None = None

    def run(self, request: Message) -> Message:
        """Run a student's script by its name, or else the program in the request's `text`."""
        name, scripts, texts = request["name"], self._plan["scripts"], self._plan["texts"]
        if name in scripts:
            path, modules = scripts[name]
        else:
            path, texts = f"<{name}>", texts | {f"<{name}>": request["text"]}
            modules = {module: at for _, known in scripts.values() for module, at in known.items()}
        request = request | {"path": path, "file": os.path.join(self._folder, name)}
        self._running = ScriptRunner(request, texts, modules, self._stand_ins, self._give_up)
        account = self._running.run(notebook_names() if path.endswith(".ipynb") else {})
        self._running = None
        return account

    def progress(self) -> Message:
        """What was running when the process was stopped."""
        return {"script": {"run": self._running.account()}} if self._running else {}
