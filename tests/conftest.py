import os
import signal

import pytest
from hypothesis import settings

from nlk_client import i18n

pytest.register_assert_rewrite("tests.support")

from tests.support.processes import Processes  # noqa: E402

# The tests start hundreds of processes, which would each compile the whole project.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell ignores Ctrl-C for a background job, and the tests' processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--releases", help="The folder in which the releases are installed.")


@pytest.fixture
def nlk(tmp_path):
    with Processes(tmp_path) as processes:
        yield processes


@pytest.fixture(autouse=True)
def _english(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    yield
    i18n.Translator("en").use()
