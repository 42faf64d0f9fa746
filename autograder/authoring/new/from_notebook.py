"""Draft an exercise from an nbgrader source notebook."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.authoring.new import cell_tests
from autograder.authoring.new.cutting import Cut, cut_module
from autograder.authoring.new.draft import Draft, DraftCriterion, title_for
from autograder.authoring.new.public_examples import as_test
from autograder.authoring.new.solution_names import Solution
from autograder.authoring.new.source_cells import (
    SourceCell,
    is_python,
    read_cells,
    regions,
    without_regions,
)
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.exercise.rubric import TAKEN_NAMES
from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import bindings, names_read, needed_for

_SECRET = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_TO_WRITE = "# Write your code here."


def draft_from_notebook(path: Path, name: str) -> Draft:
    cells = read_cells(path)
    if not any(cell.is_test and cell.statements for cell in cells):
        raise UsageError(f"{path} has no nbgrader test cell, so nothing in it can be graded.")
    answers = [cell for cell in cells if cell.is_code and cell.is_solution]
    if not answers or all("YOUR CODE HERE" in cell.text for cell in answers):
        raise UsageError(f"{path} has no solutions: use the notebook in nbgrader's source folder.")
    module = name.lower().replace("-", "_")
    module += "_work" * (module in TAKEN_NAMES)
    return _Notebook(cells, module.removeprefix("test_"), Draft(title_for(name))).drafted(path)


class _Notebook:
    def __init__(self, cells: list[SourceCell], module: str, draft: Draft) -> None:
        self._cells, self._module, self._draft = cells, module, draft
        code = [cell for cell in cells if cell.is_code and is_python(cell.text)]
        self._read = {word for cell in code for s in cell.statements for word in names_read(s)}
        self._code = {c: list(cell_tests.without_nose(c.statements, self._read)) for c in code}
        answers = [s for cell in code if cell.is_solution for s in self._code[cell]]
        plain = [s for c in code if not (c.is_solution or c.is_test) for s in self._code[c]]
        graded = [s for cell in code if cell.is_test for s in self._code[cell]]
        self._tested = {word for statement in graded for word in names_read(statement)}
        wanted = self._tested.union(*map(names_read, answers))
        needed = {*needed_for(wanted, plain), *(s for s in plain if "*" in names_read(s))}
        self._in_module = [c for c in code if c.is_solution or needed.intersection(self._code[c])]
        # A class of the set-up must be the one that the student's code has.
        classes = [each for each in needed if isinstance(each, ast.ClassDef)]
        bound = (each for statement in answers for each in bindings(statement))
        self._answers = {name for name, node in bound if not isinstance(node, ast.alias)}
        self._work = self._answers | {each.name for each in classes}
        self._needed = needed

    def drafted(self, path: Path) -> Draft:
        draft, file = self._draft, f"{self._module}.py"
        finished = [self._finished(cell) for cell in self._in_module]
        blanks = [self._stub(c) if c.is_solution else self._finished(c) for c in self._in_module]
        draft.stubs = [file]
        draft.hidden[file], draft.public[file] = _joined(finished), _joined(blanks)
        self._add_criteria(Solution({self._module: _joined(finished)}))
        texts = "\n".join(without_regions(cell.text, "MARK SCHEME") for cell in self._cells)
        self._add_files(path, texts)
        return draft

    def _finished(self, cell: SourceCell) -> str:
        if cell.is_solution:
            return re.sub(r"(?m)^[ \t]*#.*(BEGIN|END) SOLUTION.*\n?", "", cell.text)
        return "\n".join(ast.unparse(each) for each in self._code[cell] if each in self._needed)

    def _stub(self, cell: SourceCell) -> str:
        """What nbgrader would release, but with the names that the tests need."""
        text, cut = cell.text, Cut(self._tested, self._tested, self._tested, False)
        found = regions(text, "SOLUTION")
        if not found:
            return cut_module(text, cut) or _TO_WRITE
        functions = [each for each in ast.walk(ast.parse(text)) if isinstance(each, NamedFunction)]
        for region in reversed(found):
            line, indent = text.count("\n", 0, region.start()) + 1, region[1]
            code = textwrap.dedent(region[2])
            if indent and any(f.lineno < line <= (f.end_lineno or 0) for f in functions):
                blank = "raise NotImplementedError"
            else:
                blank = (is_python(code) and cut_module(code, cut)) or f"{_TO_WRITE}\npass"
            blank = textwrap.indent(blank.rstrip(), indent)
            text = text[: region.start()] + blank + text[region.end() :]
        return text if is_python(text) else cut_module(cell.text, cut) or _TO_WRITE

    def _add_criteria(self, solution: Solution) -> None:
        draft, suite = self._draft, f"test_{self._module}.py"
        tests, stars, prose, latest = list[str](), set[str](), list[str](), list[str]()
        task, is_new = 0, True  # The test cells below one solution are one task.
        for cell in self._cells:
            prose += self._prose(cell)
            if cell.is_code and cell.is_solution:
                own = {name for each in self._code[cell] for name, _ in bindings(each)}
                latest, is_new = [n for n in solution.nodes if n in own] or latest, True
            if not (cell.is_manual or (cell.is_test and cell.statements)):
                continue
            task += is_new or cell.is_manual
            criterion = DraftCriterion(cell.id, _title(cell), task=str(task), points=cell.points)
            criterion.text, prose, is_new = "\n\n".join(prose), [], cell.is_manual
            draft.add(criterion)
            if cell.is_manual:
                continue
            top, body = cell_tests.split_stars(self._body(cell, self._code[cell]))
            stars.update(map(ast.unparse, top))
            name = criterion.id.replace("-", "_")
            tests.append(as_test(body, name=name))
            criterion.suite, criterion.tests = suite, [f"test_{name}"]
            used = [n for n in solution.nodes if n in names_read(ast.Module(body, []))]
            criterion.uses = self._answers.intersection(used)
            criterion.judges = [name for name in latest if name in criterion.uses]
            criterion.judges = criterion.judges or sorted(criterion.uses) or latest
            criterion.example = self._example(cell)
            if not criterion.judges:
                raise UsageError(f"The test in cell {cell.number} comes before any solution.")
        draft.criteria[-1].text += "\n\n" + "\n\n".join(prose)
        draft.hidden[suite] = _joined(["\n".join(sorted(stars)), *tests])
        solution.link([each for each in draft.criteria if each.suite])
        if manual := [each.id for each in draft.criteria if not each.suite]:
            answers = (f"## {c.id}\n\n{c.text}" for c in self._cells if c.is_manual)
            draft.hidden["marking.md"] = _joined(["# For marking by hand", *answers])
            draft.to_check.append(
                f"You mark {listing(manual)} by hand; your answers are in marking.md."
                " Say on the sheet where students write theirs."
            )

    def _body(
        self, cell: SourceCell, own: list[ast.stmt], is_public: bool = False
    ) -> list[ast.stmt]:
        earlier = [
            statement
            for each in self._code
            if each.number < cell.number
            for statement in (self._visible(each) if is_public else self._code[each])
        ]
        return cell_tests.standing_alone(own, earlier, self._module, self._work)

    def _visible(self, cell: SourceCell) -> list[ast.stmt]:
        text = without_regions(cell.text, *_SECRET)
        is_secret = cell.is_solution and not regions(cell.text, "SOLUTION")
        statements = ast.parse(text).body if is_python(text) and not is_secret else []
        return list(cell_tests.without_nose(statements, self._read))

    def _example(self, cell: SourceCell) -> str:
        """The part of a test cell that nbgrader shows to students."""
        stars, body = cell_tests.split_stars(self._body(cell, self._visible(cell), True))
        is_telling = self._work & names_read(ast.Module(body, []))
        return as_test(body) if is_telling and not stars else ""

    def _prose(self, cell: SourceCell) -> Iterator[str]:
        text = without_regions(cell.text, *_SECRET).strip()
        is_answer = cell.is_solution and not regions(cell.text, "SOLUTION")
        if cell.is_code and not (cell.is_test or cell in self._in_module) and text:
            yield f"```python\n{text}\n```"
        elif not (cell.is_code or is_answer):
            yield re.sub(r"(?m)\A---+$", "", text).strip()

    def _add_files(self, path: Path, texts: str) -> None:
        """nbgrader releases every file beside the notebook. These are the ones that it names."""
        for file in (*path.parent.glob("*"), *path.parent.glob("*/*")):
            place = file.relative_to(path.parent).as_posix()
            is_module = re.search(rf"(?m)^\s*(from|import) +{re.escape(file.stem)}\b", texts)
            if file.is_file() and file.suffix == ".py" and place == file.name and is_module:
                self._draft.given.append(place)
            elif not (re.search(rf"[\"'(/]{re.escape(place)}[\"')]", texts) and file.is_file()):
                continue
            self._draft.public[place] = file.read_bytes()


def _title(cell: SourceCell) -> str:
    told = ast.get_docstring(ast.parse(cell.text)) if cell.is_test else ""
    is_shown = told and told.split("\n")[0] in without_regions(cell.text, *_SECRET)
    if told and is_shown:
        return told.split("\n")[0].rstrip(".")
    is_made_up = re.fullmatch(r"cell[-_][0-9a-f]+", cell.id)
    return ("Marked by hand" if cell.is_manual else "Tests") if is_made_up else title_for(cell.id)


def _joined(parts: Sequence[str]) -> str:
    return "\n\n\n".join(each.strip("\n") for each in parts if each.strip()) + "\n"
