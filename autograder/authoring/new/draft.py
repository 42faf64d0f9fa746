"""An imported exercise before it is written to disk, with its rubric, sheet and examples."""

import re
from dataclasses import dataclass, field

from autograder.exercise.kit import PACKAGE
from autograder.exercise.pytest_settings import as_ini
from autograder.exercise.sheet import SHEET
from autograder.exercise.tables import read_text, toml_lines

EXAMPLES = "test_examples.py"
_IN_A_BROWSER = """\
### In a browser

If you were given this homework as a web page, you need nothing else. Write your code there, and
choose **Check** to see your stars. **Download** gives the zip to hand in.

"""
_HOW_TO_WORK = """\
## How to work

Write your code in {stubs}. The grader has more tests than the self-check.

{browser}### On your own computer

You need Python 3.10 or later, and pytest: `python -m pip install {packages}`.
Then, in a terminal in this folder:

| Command | What it does |
|---|---|
| `python check.py` | Shows which stars look earned, and what to work on next |
| `python check.py --zip` | Packs the files to hand in |"""


@dataclass
class DraftCriterion:
    id: str
    title: str
    suite: str = ""  # Without one, a person marks it.
    task: str = ""
    tests: list[str] = field(default_factory=list)
    judges: list[str] = field(default_factory=list)
    uses: set[str] = field(default_factory=set)  # The solution's names that its tests mention.
    builds_on: list[str] = field(default_factory=list)
    points: float = 1
    is_partial: bool = False
    visibility: str = ""  # On Gradescope.
    task_title: str = ""  # For the sheet, if several criteria share its task.
    text: str = ""  # For the sheet.
    example: str = ""  # Statements, with their imports, that students may see.


@dataclass
class Draft:
    title: str
    introduction: str = ""
    stubs: list[str] = field(default_factory=list)
    given: list[str] = field(default_factory=list)
    criteria: list[DraftCriterion] = field(default_factory=list)
    public: dict[str, str | bytes] = field(default_factory=dict)
    hidden: dict[str, str | bytes] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)  # The suites' own pytest marks.
    pytest_settings: dict[str, str] = field(default_factory=dict)
    packages: list[str] = field(default_factory=list)  # That students need, besides pytest.
    settings: dict[str, object] = field(default_factory=dict)  # For the top of the rubric.
    to_check: list[str] = field(default_factory=list)  # Guesses that a person should look at.
    faults: list[str] = field(default_factory=list)  # What the import could not take over.
    example_helpers: str = ""  # Code that the examples share.

    @property
    def is_notebook(self) -> bool:
        return "notebook" in self.settings

    def add(self, criterion: DraftCriterion) -> None:
        """Add it, with an id that is unique and that nbgrader accepts too."""
        taken = {each.id.lower() for each in self.criteria}
        wanted = re.sub(r"[^A-Za-z0-9_-]+", "_", criterion.id).strip("_-") or "task"
        ids = (wanted, *(f"{wanted}_{n}" for n in range(2, len(taken) + 2)))
        criterion.id = next(each for each in ids if each.lower() not in taken)
        criterion.task = criterion.task or str(len(self.criteria) + 1)
        self.criteria.append(criterion)

    def files(self, name: str) -> dict[str, dict[str, str | bytes]]:
        """The files' contents, by top folder (`exercises` or `solutions`) and then by path."""
        if self.is_notebook:
            public = self.public | {"rubric.toml": _rubric(self)}
            return {"exercises": public, "solutions": self.hidden}
        made = {"rubric.toml": _rubric(self), SHEET: _sheet(self), EXAMPLES: _examples(self)}
        marks = "\n".join([*self.marks, self.pytest_settings.get("markers", "")])
        own = {"pythonpath": f". ../../exercises/{name}", "markers": marks, "testpaths": ""}
        ini = as_ini(self.pytest_settings | own)
        return {"exercises": self.public | made, "solutions": self.hidden | {"pytest.ini": ini}}


def support_file(name: str) -> str:
    return read_text(PACKAGE / "authoring/starter/support" / name)


def title_for(name: str) -> str:
    return re.sub("[_-]+", " ", name[0].upper() + name[1:]).strip()


def with_lower_headings(markdown: str) -> str:
    """Turn `#` and `##` headings into `###`, so that they do not start a section of the sheet."""
    heading = r"(?ms)^ *(```+|~~~+).*?^ *\1|^#{1,2}(?= )"
    return re.sub(heading, lambda found: found[0] if found[1] else "###", markdown).strip()


def _rubric(draft: Draft) -> str:
    top = {"title": draft.title, "stubs": draft.stubs, "given": draft.given, **draft.settings}
    lines = [*toml_lines(top)]
    for each in draft.criteria:
        lines += ["", "[[criteria]]", *toml_lines({"id": each.id, "task": each.task})]
        lines += toml_lines({"title": each.title, "check": "" if each.suite else "manual"})
        lines += toml_lines({"suite": "" if draft.is_notebook else each.suite})
        lines += toml_lines({"tests": each.tests, "judges": each.judges})
        lines += toml_lines({"builds_on": each.builds_on})
        lines += [f"points = {each.points:.12g}"] if each.points != 1 else []
        lines += toml_lines({"partial": each.is_partial, "visibility": each.visibility})
        lines += ["hints = []"] if each.suite else []
    return "\n".join([*lines, ""])


def _sheet(draft: Draft) -> str:
    stubs = ", ".join(f"`{each}`" for each in draft.stubs)
    parts = [f"# {draft.title}", with_lower_headings(draft.introduction)]
    packages = " ".join(["pytest", *draft.packages])
    browser = "" if draft.packages else _IN_A_BROWSER  # The page has no other packages.
    parts.append(_HOW_TO_WORK.format(stubs=stubs, browser=browser, packages=packages))
    tasks: set[str] = set()
    for each in draft.criteria:
        parts += [f"## Task {each.task}: {each.task_title or each.title}"] * (
            each.task not in tasks
        )
        parts.append(with_lower_headings(each.text))
        tasks.add(each.task)
    return "\n\n".join(filter(None, parts)) + "\n"


def _examples(draft: Draft) -> str:
    parts = [
        '"""The examples that the self-check runs."""\n\nimport pytest',
        draft.example_helpers.strip(),
    ]
    for each in draft.criteria:
        if each.example:
            name = each.id.replace("-", "_")
            code = each.example.replace("def test_example(", f"def test_{name}_example(", 1)
            parts.append(f'@pytest.mark.criterion("{each.id}")\n{code}')
    return "\n\n\n".join(filter(None, parts)) + "\n"
