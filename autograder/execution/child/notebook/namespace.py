"""Hold the notebook's variables, and run one cell at a time with them."""

import ast
import builtins
import codeop
import inspect
import linecache
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from autograder.execution.child.loading.notebook_names import notebook_names
from autograder.execution.child.notebook.magics import new_shell
from autograder.execution.child.unpatched_builtins import use_unpatched_builtins
from autograder.execution.protocol.wire import Message

use_unpatched_builtins(globals())

_TIMEIT = re.compile(r"%timeit\b(?!.* -[nr])")  # By default it repeats its code for many seconds.


class Namespace:
    def __init__(self, on_error: Callable[[BaseException], None]) -> None:
        self._on_error = on_error
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        self._names = vars(self._main)
        self._inputs, self._outputs = [""], dict[int, Any]()
        self._last_values: dict[str, Any] = {"_": "", "__": "", "___": ""}
        self._names.update(self._last_values, __builtins__=builtins)
        self._names.update(In=self._inputs, _ih=self._inputs, Out=self._outputs, _oh=self._outputs)
        vars(builtins).update({k: v for k, v in notebook_names().items() if k not in self._names})
        self._compile = codeop.Compile()  # It remembers `from __future__`.
        self._compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._shell: Any = None
        self._loop: Any = None

    def parse(self, cell: Message) -> tuple[ast.Module, bool]:
        """The cell's tree, with its line numbers in the file, and whether its value is shown."""
        text, code, offset = cell["text"], cell["python"], cell["first_line"] - 1
        if cell["needs_ipython"] and not self._shell:
            with suppress(ImportError):
                self._shell = new_shell(self._main, self._on_error)
        if cell["needs_ipython"] and self._shell:
            code = self._shell.transform_cell(_TIMEIT.sub(r"\g<0> -n1 -r3", text))
            offset += text.count("\n", 0, len(text) - len(text.lstrip()))
        self._inputs.append(code.rstrip("\n"))
        earlier = [*self._inputs[-2::-1], "", ""]
        self._names.update(zip(("_i", "_ii", "_iii"), earlier, strict=False))
        self._names[f"_i{len(self._inputs) - 1}"] = text
        # `inspect.getsource` looks here.
        entry: Any = linecache.cache.setdefault(cell["path"], (0, None, [], cell["path"]))
        lines = [f"{line}\n" for line in code.rstrip().split("\n")]
        entry[2].extend(["\n"] * (offset - len(entry[2])))
        entry[2][offset : offset + len(lines)] = lines
        tree = ast.parse("\n" * offset + code, cell["path"])
        if not (tree.body and isinstance(last := tree.body[-1], ast.Expr)):
            return tree, False
        rest = lines[(last.end_lineno or 0) - offset - 1].encode()[last.end_col_offset :]
        return tree, not rest.lstrip().startswith(b";")

    def run(self, tree: ast.Module, path: str, shows_value: bool) -> Any:
        value = None
        for statement in tree.body:
            node: Any = ast.Module([statement], [])
            if isinstance(statement, ast.Expr):
                node = ast.Expression(statement.value)
            code = self._compile(node, path, "eval" if type(node) is ast.Expression else "exec")
            value = None  # Free the previous statement's value before this one runs.
            value = eval(code, self._names)
            if code.co_flags & inspect.CO_COROUTINE:
                self._loop = self._loop or __import__("asyncio").new_event_loop()
                value = self._loop.run_until_complete(value)
        if shows_value and value is not None:
            self._remember(value)
        return value if shows_value else None

    def run_silently(self, code: str) -> None:
        with suppress(Exception):
            exec(code, self._names)

    def _remember(self, value: Any) -> None:
        """Set `_`, `__` and `Out` as IPython does, unless the notebook has set `_` itself."""
        is_ours = all(self._names.get(k, v) is v for k, v in self._last_values.items())
        newest_first = [value, *self._last_values.values()]
        self._last_values = dict(zip(("_", "__", "___"), newest_first, strict=False))
        self._names.update(self._last_values if is_ours else {})
        number = len(self._inputs) - 1
        self._outputs[number] = self._names[f"_{number}"] = value
