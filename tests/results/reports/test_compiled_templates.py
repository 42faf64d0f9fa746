"""Templates are compiled once, and a cache that cannot be used costs only time."""

from jinja2 import DictLoader, Environment

from autograder.results.reports.pages import _CompiledTemplates


def render(cache, source):
    loader, compiled = DictLoader({"page": source}), _CompiledTemplates(str(cache))
    return Environment(loader=loader, bytecode_cache=compiled).get_template("page").render(n=1)


def test_a_changed_template_is_compiled_again(tmp_path):
    assert render(tmp_path, "old {{ n }}") == "old 1"
    assert render(tmp_path, "new {{ n }}") == "new 1"


def test_a_cache_that_is_cut_short_anywhere_is_replaced(tmp_path):
    render(tmp_path, "{{ n }}")
    (file,) = tmp_path.iterdir()
    whole = file.read_bytes()
    for length in range(0, 100, 3):
        file.write_bytes(whole[:length])
        assert render(tmp_path, "{{ n }}") == "1"


def test_pages_are_written_where_no_cache_can_be(tmp_path):
    (not_a_folder := tmp_path / "file").touch()
    assert render(not_a_folder, "{{ n }}") == "1"
