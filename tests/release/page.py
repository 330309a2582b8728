"""Any version's page in Chromium, driven only by the links and attributes that stay the same."""

import json
from contextlib import contextmanager

import pytest

from tests.support.browser import chromium, chromium_path
from tests.support.processes import TIMEOUT

MOVE = "[data-move]:enabled"
READY = '[data-action="ready"]'

needs_chromium = pytest.mark.skipif(
    not chromium_path(), reason="no Chromium on the PATH or in NLK_CHROMIUM"
)

# Finding and clicking are one step, so that no update of the page can come between them.
_CLICK_THE_FIRST = """selector => {
    const button = document.querySelector(selector);
    const move = button?.dataset.move;
    button?.click();
    return move;
}"""


def start_gateway(nlk, address, *options):
    """Run `nlk web`, and return the page's address."""
    web = nlk.start("web", address, "--bind", "127.0.0.1", "--web-port", 0, *options)
    return web.read_until(r"open:\n +(\S+)")[1]


@contextmanager
def browser_page(storage=None):
    """Yield a tab of a browser with this storage. By default it only turns off the pauses."""
    errors = []
    with chromium() as browser:
        context = browser.new_context(storage_state=storage, locale="en-GB")
        context.set_default_timeout(TIMEOUT * 1000)
        if storage is None:
            settings = json.dumps({"pace": 0})
            context.add_init_script(f"try {{ localStorage.nlk ??= '{settings}' }} catch {{}}")
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        yield page
    assert errors == []


def enter(page, url, name):
    page.goto(url)
    field = page.get_by_role("textbox").first
    field.fill(name)
    field.press("Enter")


def begin_a_game(page):
    page.click(READY)
    page.wait_for_selector(MOVE)


def offered_moves(page):
    page.wait_for_selector(MOVE)
    return page.eval_on_selector_all("[data-move]", "all => all.map(e => e.dataset.move)")


def play_a_move(page):
    """Play the first move on offer and return it, or return None at the end of the game."""
    while True:
        page.wait_for_selector(f"{MOVE}, {READY}")
        if page.locator(READY).count():
            return None
        if move := page.evaluate(_CLICK_THE_FIRST, MOVE):
            return move


def play_to_the_end(page):
    """Return the moves that were clicked."""
    moves = []
    while move := play_a_move(page):
        moves.append(move)
    return moves
