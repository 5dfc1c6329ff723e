"""Every test gets a web of its own on loopback and an empty data folder, and can reach nothing else."""

import os
import subprocess

import pytest
from hypothesis import settings

from privobs.config import Config
from privobs.net.loopback import LocalWeb
from privobs.store.database import Database
from tests.support.crawling import BIN
from tests.support.postgres import Postgres

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


QUICK_FOLDERS = {"findings", "net", "pages", "pipelines", "policies", "sites", "store", "tracking"}


def pytest_collection_modifyitems(items):
    """Files that crawl come first, so that no process is still in one when the others have run out of work."""
    items.sort(key=lambda item: not QUICK_FOLDERS.isdisjoint(item.nodeid.split("/")))


@pytest.fixture
def web():
    with LocalWeb() as web:
        yield web


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path, request):
    for name in [name for name in os.environ if name.startswith("PRIVOBS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PRIVOBS_DATA_DIR", str(tmp_path / "data"))
    address = request.getfixturevalue("web").address if "web" in request.fixturenames else "127.0.0.1:1"
    monkeypatch.setenv("PRIVOBS_CONNECT_TO", address)


@pytest.fixture
def config(_own_environment):
    return Config.load()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch, _own_environment):
    """An empty database of each kind, which commands run by the test use too."""
    if request.param == "postgresql":
        monkeypatch.setenv("PRIVOBS_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    database = Database(Config.load())
    yield database
    database.close()


@pytest.fixture
def privobs(tmp_path):
    """Runs the installed command in the test's folder."""

    def run(*words, check=True, timeout=240):
        command = [BIN / "privobs", *map(str, words)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=timeout)
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
