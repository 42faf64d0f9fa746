"""What a suite finds when it imports: the student's modules, the given ones and its own."""

import _imp
import linecache
import os
import sys
from collections.abc import Callable, Mapping
from functools import partialmethod
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from autograder.execution.child.together.student_work import MissingName, StudentWork
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message


class SuiteModules:
    """An import finder and loader. The suite's own modules come compiled, and get the `hooks`."""

    def __init__(
        self, request: Message, plan: Plan, work: StudentWork, after_import: Callable[[], None]
    ) -> None:
        self._plan, self._work, self._after_import = plan, work, after_import
        self._folder, self._programs = os.getcwd(), request["programs"]
        self.code: dict[str, CodeType] = {os.path.abspath(p): c for p, c in request["code"].items()}
        self.errors: dict[str, BaseException] = {}  # By the file's name.
        self.hooks: Mapping[str, Any] = {}
        self._imported: set[str] = set()
        texts = {path: request["files"][path].decode(errors="replace") for path in request["code"]}
        texts = {os.path.abspath(path): text for path, text in texts.items()} | plan["texts"]
        for module in plan["modules"]:  # `inspect` may look for its source beside the suite.
            beside = os.path.abspath(module["path"].rpartition("/")[2])
            texts.setdefault(beside, texts[module["path"]])
        for path, text in texts.items():
            linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        for path, code in self.code.items():
            # Set its `co_filename`, as for a moved `.pyc`.
            vars(_imp)["_fix_co_filename"](code, path)
        sys.path.insert(0, self._folder)
        sys.meta_path.insert(0, self)
        SourceFileLoader.exec_module = partialmethod(_exec_by_path, self)  # type: ignore[method-assign, assignment]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        last = name.rpartition(".")[2]
        if name in self._work.homes or name in self._plan["given"]:
            if name in self._imported and f"{name}.py" in self._plan["judged"]:
                return None  # Importing a script again must run all of it, as Python does.
            if name in self._programs and not self._work.is_collecting:
                return None  # The test is about its top level, so no error there is forgiven.
            file = os.path.join(self._folder, f"{name}.py")
        else:
            stems = (os.path.abspath(os.path.join(each, last)) for each in path or sys.path)
            files = (stem + end for stem in stems for end in (f"{os.sep}__init__.py", ".py"))
            file = next((each for each in files if each in self.code), "")
        return spec_from_file_location(name, file, loader=self) if file else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        if spec.origin in self.code:
            return None
        name, work = spec.name, self._work
        spec.loader_state = "new"
        module = work.loader.find(name) if name in self._plan["given"] else None
        module = module or work.home(name, anew=name in self._imported)
        self._imported.add(name)
        # The student's own imports may have loaded other homes, which need the stubs' names too.
        for other in (work.homes.keys() & sys.modules.keys()) - self._imported:
            self._imported.add(other)
            sys.modules[other] = work.home(other)
        for other in (self._imported | self._plan["given"].keys()) & sys.modules.keys():
            file = os.path.join(self._folder, f"{other}.py")
            vars(sys.modules[other]).setdefault("__file__", file)
        return module

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec and spec.origin
        if spec.origin in self.code:
            return self._run(spec.origin, module)
        if spec.loader_state != "new":  # It is `importlib.reload`.
            if spec.name in self._plan["given"]:
                return exec(self._plan["given"][spec.name], vars(module))
            self._work.loader.run_again(module)
            self._work.home(spec.name)
        return self._after_import()

    def load_by_path(self, path: str, module: ModuleType) -> bool:
        """Fill the module as an import would, if the file is a stub's and not run as a program."""
        name = os.path.abspath(path).removeprefix(self._folder + os.sep).removesuffix(".py")
        is_program = name in self._programs or f"{name}.py" in self._plan["judged"]
        if name not in self._work.homes or is_program or module.__name__ == "__main__":
            return False
        self._work.home(name, anew=True, into=module)
        self._after_import()
        return True

    def is_package(self, name: str) -> bool:
        ending = os.sep.join(["", *name.split("."), "__init__.py"])
        return any(path.endswith(ending) for path in self.code)

    def get_code(self, name: str) -> CodeType:
        """For `runpy.run_module`."""
        file = os.path.join(self._folder, f"{name}.py")
        return self.code.get(file) or compile(Path(file).read_bytes(), file, "exec")

    def _run(self, path: str, module: ModuleType) -> None:
        vars(module).update(self.hooks)
        try:
            exec(self.code[path], vars(module))
        except BaseException as error:
            self.errors[os.path.basename(path)] = error
            if isinstance(error, MissingName | SystemExit | KeyboardInterrupt):
                raise ImportError(path) from error  # These would stop all collection.
            raise


def _exec_by_path(loader: SourceFileLoader, modules: SuiteModules, module: ModuleType) -> None:
    """A suite that calls `spec_from_file_location` bypasses every finder, and ends up here."""
    if not modules.load_by_path(loader.path, module):
        super(SourceFileLoader, loader).exec_module(module)
