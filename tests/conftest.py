"""Fixtures for every test. Set MEMORY_ENGINE=ladybug to run on the other engine."""

import os
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from memory import MemoryManager

pytest_plugins = ["tests.servers.lm_server", "tests.servers.postgres_server", "tests.servers.redis_server"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_KEPT_VARIABLES = {"MEMORY_ENGINE", "MEMORY_THREADS", "MEMORY_SPACY_MODEL", "MEMORY_MODEL_CACHE"}
for _name in [name for name in os.environ if name.startswith("MEMORY_") and name not in _KEPT_VARIABLES]:
    del os.environ[_name]
os.environ.pop("CLAUDE_PROJECT_DIR", None)  # with it, a hook would mirror the notes in the real ~/.claude


@pytest.fixture(autouse=True)
def _no_default_store(tmp_path, monkeypatch):
    """No test may reach the store of the person who runs it."""
    monkeypatch.setenv("MEMORY_STORE", str(tmp_path / "default-store"))


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def mem(store):
    with MemoryManager(store) as manager:
        yield manager


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Gives an empty namespace on each call. They share a store, which is quicker than one each."""
    numbers = count()
    with MemoryManager(tmp_path_factory.mktemp("shared") / "store", max_open_graphs=2) as manager:
        yield lambda: manager.scope(f"case-{next(numbers)}")


@pytest.fixture
def space(fresh):
    return fresh()


@pytest.fixture
def files_holding():
    """The files under a folder whose bytes hold a word, in any letter case."""

    def search(folder, word):
        files = (path for path in folder.rglob("*") if path.is_file())
        return [path for path in files if word.lower().encode() in path.read_bytes().lower()]

    return search


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report
