import sys

import jinja2

from autograder.results.reports.compiled_templates import TemplateCache


def rendered(module, text):
    loader, cache = jinja2.DictLoader({"page": text}), TemplateCache(str(module))
    return jinja2.Environment(loader=loader, bytecode_cache=cache).get_template("page").render()


def test_a_changed_template_or_a_missing_or_damaged_cache_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (module := tmp_path / "pages.py").touch()
    assert rendered(module, "{{ 1 }}") == "1"
    (tmp_path / "__pycache__").mkdir()
    assert [rendered(module, text) for text in ("{{ 1 }}", "{{ 2 }}")] == ["1", "2"]
    (kept,) = (tmp_path / "__pycache__").iterdir()
    kept.write_bytes(kept.read_bytes()[:20])
    assert rendered(module, "{{ 2 }}") == "2"
