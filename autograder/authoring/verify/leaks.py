"""Search everything that students get for solutions and hidden tests."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from autograder.authoring.verify.audit_result import AuditResult
from autograder.authoring.verify.handout_texts import texts_in
from autograder.authoring.verify.known_work import without_tests
from autograder.authoring.verify.mutants import parts, student_parts
from autograder.base.errors import UsageError
from autograder.delivery.handout.files import CHECKER, handout_files
from autograder.exercise.mistakes import Mistake, read_reference
from autograder.exercise.model import Exercise
from autograder.exercise.notebook_release import USUAL_MARKERS, cut_regions
from autograder.exercise.stubs import is_stub
from autograder.exercise.tables import read_text
from autograder.source.bindings import without_docstring

CLAIM = "The handout, the notebook and the hints give nothing away"
MIN_TOKENS = 6  # A shorter expression, such as `len(items)`, reveals nothing.
_IMPORT = re.compile(r"(?m)^ *(from \S+ )?import [^;\n]*")  # Nor does an import.
# What a stub may have between two markers.
_PLACEHOLDER = re.compile(
    r"(?i)\W*|\s*(#.*|pass|raise NotImplementedError.*|(return|.*=) *(None|\.\.\.)?|your \w+ here)"
)
_OTTER_MARKS = {
    r"[^#\s`] +# ?SOLUTION( NO PROMPT)? *$": "a line that is marked as the solution",
    r"^# HIDDEN *$|^hidden: true|'hidden': True|test_case\(.*hidden=True": (
        "a test that is marked as hidden"
    ),
}


@dataclass(frozen=True, slots=True)
class _Secret:
    name: str
    forms: tuple[str, ...]  # As `_tokens` gives them.


def check_handout(exercise: Exercise, mistakes: Sequence[Mistake]) -> AuditResult:
    try:
        files = handout_files(exercise)
    except UsageError as error:
        return AuditResult(CLAIM, (str(error),))
    hints = {f"The hint of `{each.diagnosis.id}`": each.diagnosis.hint for each in mistakes}
    return AuditResult(CLAIM, tuple(_leaks(exercise, files, hints)))


def refuse_leaks(exercise: Exercise) -> None:
    """Every form of the handout is made of the same files."""
    if leaks := "".join(f"\n- {each}" for each in _leaks(exercise, handout_files(exercise), {})):
        raise UsageError(
            f"Nothing was written, as students would get solutions or hidden tests:{leaks}\n"
            f"Take it out of {exercise.folder}. If they are meant to see it, add --allow-leaks."
        )


def _leaks(
    exercise: Exercise, files: Mapping[str, bytes], hints: Mapping[str, str]
) -> Iterator[str]:
    texts = [(f"A hint of `{each.id}`", hint) for each in exercise.criteria for hint in each.hints]
    texts += hints.items()
    # The checker's own copies of the exercise's files come last.
    for path in sorted(files, key=lambda path: path.startswith(CHECKER)):
        texts += texts_in(path, files[path])
    places: dict[str, str] = {}
    for place, text in texts:
        places.setdefault(text, place)
    readings = cache(lambda text: (_tokens(text), _tokens(_uncommented(text))))
    secrets = (_answers(exercise), _hidden_files(exercise), _cut_from_the_notebook(exercise))
    found: set[str] = set()
    for secret in (each for kind in secrets for each in kind) if exercise.solutions else ():
        for text, place in places.items():
            # Look for the words first, which avoids splitting large data files into tokens.
            likely = (f for f in secret.forms if all(map(text.__contains__, re.findall(r"\w+", f))))
            if any(form in reading for form in likely for reading in readings(text)):
                found.add(place)
                yield f"{place} holds {secret.name}."
                break
    for text, place in places.items():
        if place not in found and (mark := next(_marked_parts(text, exercise), "")):
            found.add(place)
            yield f"{place} holds {mark}."


def _marked_parts(text: str, exercise: Exercise) -> Iterator[str]:
    own = exercise.notebook.markers.values() if exercise.notebook else ()
    for begin, end in (*own, *USUAL_MARKERS.values()):
        for part in text.split(begin)[1:]:
            inside, has_end, _ = part.partition(end)
            if has_end and not all(map(_PLACEHOLDER.fullmatch, inside.splitlines()[1:-1])):
                yield f"a part that is marked {begin}"
    for mark, meaning in (
        _OTTER_MARKS.items() if "SOLUTION" in text or "hidden" in text.lower() else ()
    ):
        if re.search(mark, text, re.MULTILINE):
            yield meaning


def _cut_from_the_notebook(exercise: Exercise) -> Iterator[_Secret]:
    """The regions that are cut, except those that repeat text which students see anyway."""
    if notebook := exercise.notebook:
        shown = _tokens(_uncommented("\n".join(cell.text for cell in notebook.cells)))
        for cell, kind, text in cut_regions(notebook.source(), notebook.markers):
            form = _tokens(_uncommented(text))
            telling = _tokens(_IMPORT.sub("", _uncommented(text)))
            if len(telling.split()) >= MIN_TOKENS and form not in shown:
                yield _Secret(f"the {kind.replace('_', ' ')} of cell {cell.number}", (form,))


def _answers(exercise: Exercise) -> Iterator[_Secret]:
    """The reference's code for each task. Its own tests are left out: copies earn nothing."""
    reference = without_tests(read_reference(exercise)) if exercise.stubs else []
    for file, stub in zip(reference, without_tests(exercise.stubs), strict=True):
        if file.path in exercise.scripts:
            tree = ast.parse(file.text)
            whole = "\n".join(map(ast.unparse, without_docstring(tree)))
            start = tree.body[-len(without_docstring(tree))].lineno - 1 if whole else 0
            written = _uncommented("\n".join(file.text.split("\n")[start:]))
            if len(_tokens(whole).split()) >= MIN_TOKENS:
                yield _Secret(f"the reference's {file.path}", (_tokens(written), _tokens(whole)))
        blanks = {name for name, node in parts(ast.parse(stub.text)) if _is_blank(node)}
        for name, node in student_parts(ast.parse(file.text), stub, exercise):
            code: Sequence[ast.AST] = [node] if name in blanks else []
            if isinstance(node, ast.FunctionDef):
                code = _revealing_part(node)
            if code:
                written = "\n".join(ast.get_source_segment(file.text, each) or "" for each in code)
                forms = _tokens(_uncommented(written)), _tokens("\n".join(map(ast.unparse, code)))
                yield _Secret(f"the reference's code for `{name}`", forms)


def _is_blank(node: ast.stmt) -> bool:
    """As in `name = ...`."""
    return isinstance(node, ast.Assign | ast.AnnAssign) and is_stub(node.value or node)


def _revealing_part(function: ast.FunctionDef) -> Sequence[ast.AST]:
    """Its body or, for a single `return`, the returned call. A plain getter reveals nothing."""
    match body := [] if is_stub(function) else without_docstring(function):
        case [] | [ast.Return(ast.Name() | ast.Attribute() | ast.Constant() | None)]:
            return []
        case [ast.Return(ast.expr() as value)] if _is_revealing(value):
            return [value]
    return body


def _is_revealing(value: ast.expr) -> bool:
    """A plain formula is no secret, since a sheet may have to state it."""
    has_call = any(isinstance(node, ast.Call | ast.comprehension) for node in ast.walk(value))
    return has_call and len(_tokens(ast.unparse(value)).split()) >= MIN_TOKENS


def _hidden_files(exercise: Exercise) -> Iterator[_Secret]:
    assert exercise.solutions
    names = {path.name for path in exercise.solutions.glob("test_*.py")}
    names |= {"mistakes.toml", "equivalent.toml", *(each.suite for each in exercise.criteria)}
    for name in sorted(names - {stub.path for stub in exercise.stubs}):
        if (path := exercise.solutions / name).is_file():
            form = _tokens(_uncommented(read_text(path)))
            if len(form.split()) >= MIN_TOKENS:
                yield _Secret(f"the hidden {name}", (form,))


def _uncommented(text: str) -> str:
    return re.sub("#.*", "", text)


def _tokens(text: str) -> str:
    """Words and symbols only, so that layout, prompts, quote style or a `#` hide nothing."""
    text = re.sub(r"(?m)^[ #]*(>>>|\.\.\.|>) ", "", text).replace("'", '"')
    return " ".join(["", *re.findall(r"\w+|[^\s#]", text), ""])
