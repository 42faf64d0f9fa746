"""A student does the homework in the page: offline, and from a file."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from autograder.cli import main
from tests.browser import browser, page  # noqa: F401
from tests.delivery.browser.pages import GREET, Student, own_exercise, write_page
from tests.folders import write_files
from tests.kit import KIT, reference, stubs

pytestmark = pytest.mark.slow
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('off') }})"


def test_from_a_mistake_to_the_graded_download(page, tmp_path):  # noqa: F811
    student = Student(page, write_page(KIT.exercise("twenty_one"), tmp_path))
    student.press("Go to Task 1")
    expect(page.get_by_role("heading", name="Task 1: Three folds")).to_be_in_viewport()

    slip = "def max_of(numbers):\n    return reduce(max, numbers, 0)\n"
    right = re.sub(r"(?s)def max_of.*?(?=def )", "", reference()["folds.py"])
    student.write("folds.py", f"{right}\n\n{slip}")
    assert "max_of([-17, -13, -19]) returned 0" in student.check()
    assert page.inner_text(".cm-line.problem").strip() == "return reduce(max, numbers, 0)"
    student.press("Hint")
    assert "Hint 1 of 3" in student.text("results")
    student.press("Step through it")
    for name in ("Next →", "Next →", "Next →", "← Back"):
        student.press(name)
    assert student.text("step").count("0\t-17\t0\n0\t-13\t0") == 1
    assert "-19\t0" not in student.text("step")

    student.write("folds.py", f"{right}\n\ndef max_of(numbers):\n    while True:\n        pass\n")
    assert "took too long" in student.check()
    student.write("folds.py", f"{right}\n\ndef max_of(numbers):\n    sum(iter(int, 1))\n")
    student.press("Check")
    page.wait_for_timeout(1000)
    student.press("Stop")
    expect(page.locator("#state")).to_have_text("Stopped")

    for file, text in reference().items():
        student.write(file, text)
    page.reload()
    expect(page.locator("#tally")).to_have_text("10 of 10 stars + 1 bonus", timeout=60_000)
    with page.expect_download() as download:
        student.press("Download")
    download.value.save_as(hand_in := tmp_path / download.value.suggested_filename)
    assert main([str(hand_in), "--out", str(tmp_path / "grades")]) == 0
    (grade,) = json.loads((tmp_path / "grades/results.json").read_bytes())["submissions"]
    assert (grade["exercise"], grade["stars"], grade["bonus"]) == ("twenty_one", 10, 1)


def test_a_first_check_leads_to_its_task_in_words_that_fit_the_page(page, tmp_path):  # noqa: F811
    student = Student(page, write_page(KIT.exercise("twenty_one"), tmp_path))
    folds = "import {}\n\nmax_of = min_of = sum_of = lambda numbers: {}\n".format
    student.write("folds.py", folds("numpy", "numpy.max(numbers)"))
    assert "so solve it without numpy" in student.check()
    student.write("folds.py", folds("os", "os._exit(0)"))
    student.press("Check")
    expect(page.locator("#results")).to_contain_text("crashed Python", timeout=60_000)
    assert "segmentation" not in student.text("results")


@pytest.mark.parametrize("can_pause", [True, False])
def test_the_console_plays_the_game_on_the_students_classes(page, tmp_path, can_pause):  # noqa: F811
    if not can_pause:
        # As in a browser without JSPI.
        page.add_init_script("""window.Worker = class extends Worker {
            constructor(url, options) {
                const first = btoa("delete WebAssembly.promising; delete WebAssembly.Suspending;");
                super(url.replace(",", "," + first), options);
            }
        }""")
    student = Student(page, write_page(KIT.exercise("classes"), tmp_path))
    page.set_input_files("#files", [*map(_upload, reference("classes").items())])
    expect(page.locator("#notices")).to_contain_text("Opened")
    student.wait()
    student.show("blackjack.py")
    student.press("Run")
    page.wait_for_selector("#prompt:text('Another card?'), #prompt:text('Play again?')")
    dealt = student.text("output")
    while "Thanks for playing" not in student.text("output"):
        student.type("n")
        page.wait_for_selector("#prompt:text('(y/n)'), #prompt:text('>>>')")
    played = student.text("output")
    assert played.startswith(dealt) and played.count("Get closer to 21") == 1
    assert len(re.findall("You win|dealer wins|a tie", played)) == 1
    assert student.evaluate("__import__('pyodide').ffi.can_run_sync()") == f"{can_pause}\n"
    assert student.evaluate("BlackjackHand('Ada').get_score()").startswith("0\n")

    student.type("input('More? ')")
    page.wait_for_selector("#prompt:text('More?')")
    student.press("Stop")
    student.wait()
    assert student.text("output").endswith("Stopped.\n")
    assert "RecursionError" in student.evaluate("(f := lambda n: list(map(f, [n])))(1)")
    if can_pause:
        flood = student.evaluate("for n in range(20_000): print(n)")
        assert "too much output" in flood and flood.endswith("19999\n") and len(flood) < 10_000
        assert student.evaluate("print('<b>x</b>')") == "<b>x</b>\n"
        assert "MemoryError" in student.evaluate("len(bytearray(10**9))")
        student.show("test_mine.py")
        student.press("Run")
        expect(page.locator("#output")).to_contain_text(" passed in ", timeout=60_000)
        student.wait()
        student.type("sum(iter(int, 1))")
        student.press("Stop")
        assert student.evaluate("1 + 1").startswith("2\n")


def _upload(file):
    name, text = file
    content = text if isinstance(text, bytes) else text.encode()
    return {"name": name, "mimeType": "text/plain", "buffer": content}


def test_work_outlives_a_second_tab_an_update_and_a_bad_upload(page, tmp_path):  # noqa: F811
    path = write_page(own_exercise(tmp_path, together=True), tmp_path)
    student, other = Student(page, path), Student(page.context.new_page(), path)
    student.write("greet.py", "# From the first tab")
    expect(other.page.locator(".cm-content")).to_have_text("# From the first tab")
    other.write("greet.py", GREET)
    expect(page.locator(".cm-content")).to_contain_text("Hello")
    other.page.close()

    new_stubs = {"greet.py": '"""Greet kindly."""\n', "orders.py": "def save(path):\n    ...\n"}
    write_page(own_exercise(tmp_path, together=True, **new_stubs), tmp_path)
    page.reload()
    expect(page.locator("#notices")).to_contain_text("new starting version of greet.py. Your own")
    student.show("orders.py")
    assert student.code() == new_stubs["orders.py"]
    for upload, reason in {
        ("greet.py", new_stubs["greet.py"]): "no .py file with work of yours",
        ("greet.py", "# café".encode("cp1252")): "not saved as UTF-8",
        ("greet.py", "#" * 1_000_001): "larger than 1 MB",
        ("work.zip", "half a download"): "neither a .py file nor a zip",
    }.items():
        page.set_input_files("#files", _upload(upload))
        expect(page.locator("#notices")).to_contain_text(reason)
    student.show("greet.py")
    assert student.code() == GREET


def test_without_storage_it_says_so_and_download_and_open_carry_the_work(page, tmp_path):  # noqa: F811
    page.add_init_script(NO_STORAGE)
    student = Student(page, write_page(KIT.exercise("twenty_one"), tmp_path))
    expect(page.get_by_role("alert")).to_contain_text("your work is not saved here")
    student.write("folds.py", "# Zoë's")
    with page.expect_download() as download:
        student.press("Download")
    download.value.save_as(hand_in := tmp_path / "hand-in.zip")
    with zipfile.ZipFile(hand_in) as archive:
        packed = {name: archive.read(name).decode() for name in archive.namelist()}
    assert packed == stubs() | {"folds.py": "# Zoë's"}

    page.reload()
    write_files(tmp_path, {"cardValues (1).py": "# Bob's\r\n".encode("utf-16")})
    page.wait_for_selector(".cm-content")
    page.set_input_files("#files", [hand_in, tmp_path / "cardValues (1).py"])
    expect(page.locator(".cm-content")).to_have_text("# Zoë's")
    student.show("card_values.py")
    assert student.code() == "# Bob's\n"
