import sys

import pytest

from nlk_client.web import page_link
from nlk_client.web import visit as visits
from tests.support.browser import Visitor, chromium, chromium_path
from tests.support.internet import Internet
from tests.support.processes import TIMEOUT


@pytest.fixture
def visit():
    """Yield a function that opens the page in a browser of its own."""
    if not chromium_path():
        pytest.skip("no Chromium on the PATH or in NLK_CHROMIUM")
    # One browser a test, since Playwright holds the thread's asyncio loop, which others need.
    visitors = []
    with chromium() as browser:

        def make(*arguments, **options):
            visitors.append(Visitor(browser, *arguments, **options))
            return visitors[-1]

        yield make
    assert [problem for visitor in visitors for problem in visitor.problems] == []


@pytest.fixture
def internet(nlk):
    if sys.platform == "win32":
        pytest.skip("the stand-in for cloudflared is started by a shell script")
    return Internet(nlk)


@pytest.fixture
def patient_gateway(monkeypatch):
    """A visit outlasts the test, however long the test leaves its page closed or silent."""
    monkeypatch.setattr(page_link, "SILENCE_SECONDS", TIMEOUT)
    monkeypatch.setattr(visits, "LINGER_IN_GAME_SECONDS", TIMEOUT)
