import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked slow")


def pytest_configure(config):
    if not config.getoption("--all") and not config.option.markexpr:
        config.option.markexpr = "not slow"


def pytest_itemcollected(item):
    if "browser" in getattr(item, "fixturenames", ()):  # Chromium takes seconds to start.
        item.add_marker(pytest.mark.slow)
