"""The manual names only what exists, and all that is public."""

import inspect
import json
import re
from pathlib import Path

import pytest

import autograder
from autograder.cli import main
from autograder.cli.commands import COMMANDS
from tests.results.reports.samples import grade, results, write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "notebooks/README.md", *sorted(ROOT.glob("docs/*.md"))]
PACKAGE = ROOT / "autograder"
FOLDERS = {"autograder", "tests", "benchmarks", ".ci"} | {
    each.parent.name for each in PACKAGE.glob("*/__init__.py")
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def unnamed(names, page):
    text = prose(ROOT / "docs" / page)
    return [name for name in names if not re.search(rf"[`\[ ]{name}[`\] (]", text)]


@each_page
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_the_source_paths_that_it_names_exist(page):
    paths = re.findall(r"[` ](([\w.]+)/[\w./]*)[` ]", prose(page))
    # The folders of other pages, such as Gradescope's `source/`, are not the package's.
    ours = FOLDERS if page.name == "architecture.md" else FOLDERS - {"source", "results"}
    named = [path.rstrip(".") for path, top in paths if top in ours]
    assert [
        each for each in named if not ((ROOT / each).exists() or (PACKAGE / each).exists())
    ] == []


def test_every_option_is_described(capsys):
    for command in ("", *COMMANDS):
        try:
            main([*command.split(), "--help"])
        except SystemExit:
            continue
    flags = set(re.findall(r"--[a-z][a-z-]+", capsys.readouterr().out))
    assert len(flags) > 20
    assert unnamed(flags, "instructors.md") == []


def test_the_whole_api_is_described():
    keywords = inspect.signature(autograder.grade).parameters.values()
    names = [each.name for each in keywords if each.kind is each.KEYWORD_ONLY]
    assert unnamed([*autograder.__all__, *names], "architecture.md") == []


def test_every_field_of_the_results_is_described(tmp_path):
    write(tmp_path, results(grade("ada", "-**")))
    top = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    (student,) = top["submissions"]
    names = [*top, *student, *student["origin"], *student["criteria"][0]]
    assert unnamed(names, "results.md") == []
