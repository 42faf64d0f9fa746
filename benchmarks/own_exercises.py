"""Three exercises such as an instructor brings along. Their suites use nothing of this grader."""

from dataclasses import dataclass
from pathlib import Path

from autograder.base.records import SourceFile
from benchmarks.classes import write_files


@dataclass(frozen=True, slots=True)
class Task:
    name: str  # Of its function or class, and of its criterion.
    answer: str
    tests: str
    slip: tuple[str, str]  # An edit that makes the answer wrong.
    imports: str = ""


_PLAIN = (
    Task(
        "word_count",
        """
def word_count(text):
    counts = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    return counts
""",
        """
@pytest.mark.parametrize(
    ("text", "counts"),
    [("", {}), ("a", {"a": 1}), ("a b", {"a": 1, "b": 1}), ("a a", {"a": 2}), ("A a", {"a": 2})],
)
def test_counts_words(text, counts):
    assert word_count(text) == counts
""",
        (".lower()", ""),
    ),
    Task(
        "median",
        """
def median(numbers):
    if not numbers:
        raise ValueError("no numbers")
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2
""",
        """
@pytest.mark.parametrize(
    ("numbers", "middle"),
    [([4], 4), ([1, 3], 2), ([3, 1, 2], 2), ([0.1, 0.2], 0.15), ([9, 1, 5, 2], 3.5)],
)
def test_finds_the_middle(numbers, middle):
    assert median(numbers) == pytest.approx(middle)

def test_refuses_no_numbers():
    with pytest.raises(ValueError):
        median([])
""",
        ("sorted(numbers)", "list(numbers)"),
    ),
    Task(
        "Stock",
        """
class Stock:
    def __init__(self):
        self.items = {}

    def add(self, name, count):
        self.items[name] = self.count(name) + count

    def take(self, name, count):
        if count > self.count(name):
            raise ValueError(name)
        self.items[name] -= count

    def count(self, name):
        return self.items.get(name, 0)
""",
        """
@pytest.mark.parametrize(("added", "taken"), [(1, 0), (5, 2), (9, 8), (3, 3)])
def test_keeps_count(added, taken):
    stock = Stock()
    stock.add("tea", added)
    stock.take("tea", taken)
    assert stock.count("tea") == added - taken

def test_refuses_to_take_too_many():
    with pytest.raises(ValueError):
        Stock().take("tea", 1)
""",
        ("count > self", "count >= self"),
    ),
)
_WITH_FIXTURES = Task(
    "save_order",
    """
def save_order(path):
    item = input("Item: ")
    if not item:
        logging.warning("empty order")
        return
    with open(path, "w") as file:
        file.write(item + "\\n")
""",
    """
def test_saves_what_is_typed(monkeypatch, tmp_path):
    monkeypatch.setattr("builtins.input", lambda prompt="": "tea")
    save_order(tmp_path / "order.txt")
    assert (tmp_path / "order.txt").read_text() == "tea\\n"

def test_warns_of_an_empty_order(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr("builtins.input", lambda prompt="": "")
    save_order(tmp_path / "order.txt")
    assert "empty order" in caplog.text
""",
    ("logging.warning", "print"),
    "import logging\n",
)
_WITH_PANDAS = Task(
    "totals",
    """
def totals(sales):
    return sales.groupby("item", as_index=False)["count"].sum()
""",
    """
import pandas as pd

def test_adds_up_each_item():
    sales = pd.DataFrame({"item": ["tea", "jam", "tea"], "count": [1, 2, 3]})
    expected = pd.DataFrame({"item": ["jam", "tea"], "count": [2, 4]})
    pd.testing.assert_frame_equal(totals(sales), expected)
""",
    (".sum()", ".max()"),
    "import pandas as pd\n",
)
TASKS = {
    "plain": _PLAIN,
    "fixtures": (*_PLAIN, _WITH_FIXTURES),
    "pandas": (*_PLAIN, _WITH_PANDAS),
}


def write_kit(name: str, kit: Path) -> None:
    tasks = TASKS[name]
    imports = "".join(task.imports for task in tasks)
    rubric = f'title = "{name}"\nstubs = ["shop.py"]\n'
    stub, answer = imports, imports
    suite = f"import pytest\nfrom shop import {', '.join(task.name for task in tasks)}\n"
    for task in tasks:
        rubric += (
            f'[[criteria]]\nid = "{task.name.lower()}"\ntitle = "{task.name} works"\n'
            f'suite = "test_shop.py"\njudges = ["{task.name}"]\n'
        )
        heading = task.answer.splitlines()[1]
        body = "pass" if heading.startswith("class") else "raise NotImplementedError"
        stub += f"\n{heading}\n    {body}\n"
        answer += task.answer
        mark = f'@pytest.mark.criterion("{task.name.lower()}")'
        suite += task.tests.replace("\ndef test_", f"\n{mark}\ndef test_")
    handed_out = {"rubric.toml": rubric, "shop.py": stub, "README.md": "", "test_examples.py": ""}
    kept = {"shop.py": answer, "test_shop.py": suite}
    for part, files in (("exercises", handed_out), ("solutions", kept)):
        write_files([SourceFile(*each) for each in files.items()], kit / part / name)
