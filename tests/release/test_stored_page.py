"""Today's page goes on from what a browser kept for the page of release ab7dc93."""

import json
import tempfile
from pathlib import Path

import filelock
import pytest
from playwright.sync_api import expect

from tests.release import page as pages
from tests.release.bare_client import connect_with_tls
from tests.release.stored import DATA, FLAGS, PASSWORD, PORT, SEEN, after_the_kill

pytestmark = pages.needs_chromium
NAME = "Віра"
TOKEN_IN_THE_COOKIE = "ef0fe2cb705e9d2a1542b010b32b1c02"


@pytest.fixture
def old_port():
    """The cookie's token and password hold only at the old port, so test runs take turns at it."""
    with filelock.FileLock(Path(tempfile.gettempdir(), f"nlk-tests-{PORT}.lock")):
        yield PORT


def start_gateway(nlk, host):
    url = pages.start_gateway(nlk, host.address, "--key", SEEN["gateway_key"])
    return url.replace("127.0.0.1", "lan.test")


def stored_browser(url):
    """Return the browser's storage, moved to this port and with a cookie that has not run out."""
    storage = json.loads((DATA / "browser.json").read_text("utf-8"))
    storage["cookies"][0]["expires"] = -1
    storage["origins"][0]["origin"] = url.removesuffix("/")
    return storage


def test_the_cookie_and_the_settings_bring_a_visitor_back_unasked(old_port, tmp_path):
    with after_the_kill(tmp_path) as nlk:
        host = nlk.host(*FLAGS, port=old_port)
        url = start_gateway(nlk, host)
        with pages.browser_page(stored_browser(url)) as page:
            page.goto(url)
            assert sorted(pages.offered_moves(page)) == sorted(SEEN["moves"][NAME])
            expect(page.locator("html")).to_have_attribute("lang", "uk")
            page.get_by_role("button", name="Меню").click()
            menu = page.get_by_role("dialog")
            expect(menu).to_contain_text("0.25")
            expect(menu.locator('[data-action="lessons"]')).to_have_text("Вимкнути")

        # Had the gateway signed in with the account, the host would have replaced this token.
        with connect_with_tls(host.port) as client:
            token = TOKEN_IN_THE_COOKIE
            client.say("hello", protocol=1, name="Other", token=token, password=PASSWORD)
            assert client.until("welcome")["name"] == NAME


def test_the_cookie_keeps_the_account_when_the_hosts_address_changes(tmp_path):
    with after_the_kill(tmp_path) as nlk:
        url = start_gateway(nlk, nlk.host(*FLAGS))
        with pages.browser_page(stored_browser(url)) as page:
            page.goto(f"{url}?table=porch")
            expect(page.get_by_role("textbox").first).to_have_value(NAME)
            password = page.get_by_label("Пароль")
            password.fill(PASSWORD)
            password.press("Enter")
            assert sorted(pages.offered_moves(page)) == sorted(SEEN["moves"][NAME])
