"""Gradescope's rules for results.json, from docs/specs.md of gradescope/autograder_samples."""

import json

import pytest

VISIBILITIES = {"hidden", "after_due_date", "after_published", "visible"}
TOP_KEYS = {"score", "execution_time", "output", "output_format", "test_output_format", "tests"}
TOP_KEYS |= {"test_name_format", "visibility", "stdout_visibility", "extra_data", "leaderboard"}
TEST_KEYS = {"score", "max_score", "status", "name", "name_format", "number", "output"}
TEST_KEYS |= {"output_format", "tags", "visibility", "extra_data"}


def checked(text):
    results = json.loads(text, parse_constant=pytest.fail)
    assert set(results) <= TOP_KEYS
    assert {results["visibility"], results["stdout_visibility"]} <= VISIBILITIES
    for key in ("output_format", "test_output_format", "test_name_format"):
        assert results[key] == "text"
    for test in results["tests"]:
        assert set(test) <= TEST_KEYS
        assert test["name"] and isinstance(test["output"], str)
        assert test["visibility"] in VISIBILITIES
        assert test.get("status", "passed") in ("passed", "failed")
        assert test.get("output_format", "text") == "text"
    assert results["score"] == pytest.approx(sum(t.get("score", 0) for t in results["tests"]))
    return results


def failed(results):
    return {test["tags"][0] for test in scored(results) if test.get("status") == "failed"}


def scored(results):
    return [test for test in results["tests"] if "score" in test]


def is_unjudged(results):
    return (
        "NEEDS ATTENTION" in results["output"]
        and results["extra_data"] == {"status": "needs_attention"}
        and not any("score" in test or "status" in test for test in results["tests"])
    )
