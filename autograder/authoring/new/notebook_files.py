"""Copy the files that a notebook uses. Students get only those that hold no answers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.authoring.new.draft import Draft, support_file
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.exercise.kit_files import files_in, is_clutter
from autograder.exercise.notebook_cells import Document, cells_of
from autograder.exercise.notebook_release import USUAL_MARKERS, Markers, cut_regions, released

MOST_BYTES, MOST_FILES = 50 * 2**20, 1500  # They must fit into the sandbox's scratch folder.
_TAKEN = {"rubric.toml", "check.py", "_checker", "nbgrader_config.py", "gradebook.db"}
_SECRET = re.compile(r"(?i)expected|answer|solution|golden|hidden|secret")
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
_NOSE = re.compile(r"(?m)^\s*(from|import) +nose\b")
_WRITING = re.compile(r"(%%(write)?file .*|(?<![a-z_])(save|write|dump|to_)\w*\([^()]*)\Z")
_READING = r"^(?!.*(save|write|dump|to_)).*"  # The start of a line that writes no file.
_LINK = re.compile(r"""\]\([^)]*\)|(?:src|href) *= *\S+|[\w./-]+\.\w{1,5}\b""")


def add_files(draft: Draft, document: Document, notebook: Path, markers: Markers) -> None:
    folder, regions = notebook.parent, [*cut_regions(document, markers)]
    release = cells_of(released(document, markers))
    code = _uncommented(cell.text for cell in release if cell.is_code)
    prose = "\n".join(cell.text for cell in release if not cell.is_code)
    answers = _uncommented(text for c, kind, text in regions if c.is_code and kind == "solution")
    tests = _uncommented(text for _, kind, text in regions if kind == "hidden_tests")
    needed = _named_files(folder, f"{code}\n{answers}", notebook)
    in_view = _named_files(folder, "\n".join([code, *_LINK.findall(prose)]), notebook)
    public = needed | in_view
    everything = _named_files(folder, "\n".join(text for *_, text in regions), notebook) | public
    shown = "\n".join([code, prose, *_modules_among(in_view)])

    def may_hold_answers(path: Path) -> bool:
        """Students need the data that the solution reads, but not its code or its pictures."""
        is_picture = path.suffix.lower() in _PICTURES and path.name in answers
        is_the_solutions = path not in in_view and (path.suffix == ".py" or is_picture)
        is_the_tests = path.name in tests and path.name not in answers
        is_called_so = _SECRET.search(str(path.relative_to(folder)))
        return bool(is_the_solutions or is_the_tests or is_called_so) and not _names(shown, path)

    whole = "\n".join(cell.text for cell in cells_of(document) if cell.is_code)
    everything = {path for path in everything if not _is_written_by(whole, path.name)}
    if len(everything) > MOST_FILES or sum(e.stat().st_size for e in everything) > MOST_BYTES:
        largest = sorted(everything, key=lambda each: -each.stat().st_size)
        raise UsageError(
            f"The files that {notebook} uses are over the limit of {MOST_BYTES // 2**20} MB or"
            f" {MOST_FILES:,} files. The largest are {listing(each.name for each in largest)}."
        )
    signs = [begin.encode() for begin, _ in (*markers.values(), *USUAL_MARKERS.values())]
    for path in sorted(everything):
        place, content = path.relative_to(folder).as_posix(), path.read_bytes()
        # An answer cell needs no markers, so another notebook may hold solutions without any.
        is_notebook = path.suffix == ".ipynb"
        is_secret = any(sign in content for sign in signs) or is_notebook and b"nbgrader" in content
        is_wanted = path in public and not may_hold_answers(path)
        if is_wanted and not is_secret and place.partition("/")[0] not in _TAKEN:
            draft.public[place] = content
        elif is_wanted and path in needed and not is_notebook:
            why = "it holds solutions or hidden tests" if is_secret else "that name is reserved"
            draft.faults.append(f"The notebook uses {place}, which students cannot get: {why}.")
            draft.hidden[place] = content
        else:
            draft.to_check.append(f"Students do not get {place}, as it may give answers away.")
            is_only_linked = path in public and path not in needed
            draft.hidden |= {} if is_only_linked else {place: content}
    if draft.public:
        draft.to_check.append(f"Students get {listing(draft.public)}.")
    if any(map(_NOSE.search, [whole, *_modules_among(everything)])):
        draft.public["nose/__init__.py"] = "from nose import tools\n"
        draft.public["nose/tools.py"] = support_file("nose_tools.py")
    used = {path.relative_to(folder).parts[0] for path in everything}
    left = [each.name for each in _entries(folder) if each.name not in used]
    if left := [name for name in left if not name.endswith(".ipynb")]:
        draft.to_check.append(
            f"Not copied, because not used by the notebook: {listing(left)}. If students"
            " need such a file, copy it into the folder with rubric.toml."
        )


def _uncommented(texts: Iterable[str]) -> str:
    return re.sub(r"(?m)(^|\s)#.*", "", "\n".join(texts))


def _modules_among(paths: Iterable[Path]) -> list[str]:
    return [path.read_text(errors="replace") for path in paths if path.suffix == ".py"]


def _names(text: str, path: Path) -> bool:
    """Whether the text has this very file's name, or uses it as a module."""
    stem = re.escape(path.parent.name if path.with_name("__init__.py").exists() else path.stem)
    as_module = rf"(?m)\b{stem}\.\w|`{stem}`|^ *(from|import) .*\b{stem}\b"
    return bool(re.search(as_module, text)) if path.suffix == ".py" else path.name in text


def _is_written_by(code: str, name: str) -> bool:
    """Whether the code first writes this file. Then it is an answer from the author's own run."""
    if not (first := re.search(rf"(?m)^[^#\n]*?(?<![\w.-]){re.escape(name)}(?!\w)", code)):
        return False
    before, after = code[: first.end()][-300:], code[first.end() :]
    return bool(_WRITING.search(before) or re.match(r"""["'], *(mode *= *)?["']w""", after))


def _named_files(folder: Path, text: str, notebook: Path) -> set[Path]:
    """The files that the text names, and those that any modules among them name."""
    found: set[Path] = set()
    pending = [text]
    while pending:
        text = pending.pop()
        for path in {*_named_in(folder, text)} - found - {notebook}:
            found.add(path)
            pending += _modules_among([path])
    return found


def _named_in(folder: Path, text: str) -> Iterator[Path]:
    for path in _entries(folder):
        name, suffix = re.escape(path.name), re.escape(path.suffix)
        module = rf"^[^#\n]*\b(from|import|%run) +([\w, ]*, *)?{re.escape(path.stem)}\b"
        if path.is_dir():
            if re.search(rf"""(?m){module}|["'/]{name}["']|(?<![\w.-]){name}[/\\]""", text):
                inside = set(files_in(path))
                is_whole = re.search(rf"""(?m){module}|\b{name}[/\\]*["'{{*%]""", text)
                yield from inside if is_whole else {*_named_in(path, text)} or inside
            continue
        patterns = [rf"(?<![\w.-]){name}(?!\w)"]
        if path.suffix == ".py":
            patterns.append(module)
        elif path.suffix not in ("", ".ipynb"):  # As in `"*.csv"`, `n + ".csv"`, `f"day{n}.csv"`.
            start = re.escape(re.split(r"[\d_.-]", path.name)[0])
            patterns.append(rf"""{_READING}["'/](\*|%s|{{[^{{}}]*}})?{suffix}["']""")
            patterns.append(rf"""["'/]{start}[\w-]*["'{{*%].*{suffix}["']""")
        if re.search("(?m)" + "|".join(patterns), text):
            yield path


def _entries(folder: Path) -> list[Path]:
    entries = (each for each in folder.iterdir() if each.exists() and not is_clutter(each.name))
    return sorted(entries)
