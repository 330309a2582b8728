"""A newcomer's first evening on the page, in Firefox and in WebKit.

`make test-browsers` runs this file. Its name keeps `make test` from collecting it. The screenshots
are left in each test's temporary folder, which `ARGS=--basetemp=FOLDER` chooses.
"""

import pytest

from tests.engines.browsers import HOST_NAME, MISSED_CLICKS, firefox, wait_until, webkit
from tests.support.browser import PHONE

HOST_FLAGS = ("--web", "--players", 4, "--bots", 3, "--match", 1, "--seed", "g1")
TUTORIAL_CONTROL = ".suggested, #answers .primary"
PODIUM = "dialog[open] .podium"

# The page stops a click on a resting control before it bubbles up to the document.
_FIND_CONTROL = """
    window.clicked = false;
    document.onclick = event => { window.clicked = event.isTrusted; };
    const control = document.querySelector(arguments[0]);
    return control?.matches(":enabled:not([aria-disabled])") ? control : null;
"""
_IS_STILL = """
    return !document.getAnimations().some(each =>
        each.playState === "running" && each.effect.getTiming().iterations < Infinity
        && !each.effect.target.closest("#forced, #splash"));
"""


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def has(self, selector):
        return self.browser.run("return !!document.querySelector(arguments[0])", selector)

    def text(self, selector):
        return self.browser.run("return document.querySelector(arguments[0])?.innerText", selector)

    def address(self):
        return self.browser.run("return location.href")

    def wait(self, condition, what):
        def holds():
            assert self.browser.script_errors() == []
            return condition()

        return wait_until(holds, what)

    def wait_for(self, selector):
        self.wait(lambda: self.has(selector), selector)

    def wait_until_gone(self, selector):
        self.wait(lambda: not self.has(selector), f"the end of {selector}")

    def try_tap(self, selector):
        """Return whether the control took a click. It may be resting, or be gone."""
        control = self.browser.run(_FIND_CONTROL, selector)
        if control is None:
            return False
        try:
            control.click()
        except MISSED_CLICKS:
            return False
        return self.browser.run("return window.clicked")

    def tap(self, selector):
        self.wait(lambda: self.try_tap(selector), f"a tap on {selector}")

    def choose_from_menu(self, action):
        self.tap("#open-menu")
        self.tap(f'dialog [data-action="{action}"]')

    def moves(self):
        """Return the turn and the move of each offer."""
        return self.browser.run(
            "return [...document.querySelectorAll('[data-move]')]"
            ".map(each => [each.dataset.turn, each.dataset.move])"
        )

    def play(self):
        """Tap the suggested move and return it. Return None if none could be tapped just now."""
        offer = self.browser.run(
            "const data = document.querySelector('.suggested')?.dataset;"
            "return data ? [data.turn, data.move] : null"
        )
        if offer is None:
            return None
        turn, move = offer
        if not self.try_tap(f'.suggested[data-turn="{turn}"]'):
            return None
        self.wait_until_gone(f'[data-turn="{turn}"]')
        return move

    def play_until(self, selector):
        """Return the moves that were tapped before `selector` appeared."""
        tapped = []

        def has_appeared():
            if self.has(selector):
                return True
            if move := self.play():
                tapped.append(move)
            return False

        self.wait(has_appeared, selector)
        return tapped

    def photograph(self, name):
        self.wait(lambda: self.browser.run(_IS_STILL), "the end of the animations")
        (self.folder / f"{name}.png").write_bytes(self.browser.screenshot())
        assert self.browser.run("return document.documentElement.scrollWidth") <= PHONE[0], name


@pytest.fixture(params=[firefox, webkit])
def page(request, tmp_path):
    folder = tmp_path / "browser"
    folder.mkdir()
    with request.param(folder) as browser:
        yield Page(browser, tmp_path)
        (tmp_path / "last.png").write_bytes(browser.screenshot())


def test_a_first_evening(page, nlk):
    host = nlk.host(*HOST_FLAGS)
    arrive(page, host)
    learn(page)
    read_the_rules_and_go_back(page)
    tap_forced_draws(page)
    set_pace_to_zero(page)
    page.play_until('[data-move="take"]')
    page.photograph("phase two")
    restart_host(page, nlk, host)
    assert page.play_until(PODIUM)
    page.photograph("podium")
    play_against_bots(page)
    assert page.browser.script_errors() == []


def test_a_script_error_is_noticed(page, nlk):
    arrive(page, nlk.host(*HOST_FLAGS))
    # The page's handler of a click on a language cannot do without this element.
    page.browser.run("document.getElementById('page').id = 'renamed'")
    page.browser.run("document.querySelector('button[lang]').click()")
    assert "dom.js" in wait_until(page.browser.script_errors, "an error")[0]


def arrive(page, host):
    page.browser.open(host.url.replace("127.0.0.1", HOST_NAME))
    page.wait_for("form")
    assert page.browser.run("return [innerWidth, innerHeight, isSecureContext]") == [*PHONE, False]
    page.photograph("first screen")


def learn(page):
    page.browser.driver.find_element("css selector", "input").send_keys("Anna")
    page.tap("form .choices button:first-child")
    for number in range(6):
        take_tutorial_step(page, number)
    page.wait_for(TUTORIAL_CONTROL)
    before = page.address(), page.text("#task")
    page.browser.driver.refresh()
    page.wait_for(TUTORIAL_CONTROL)
    assert (page.address(), page.text("#task")) == before
    while not page.has("#buttons .primary"):
        number += 1
        take_tutorial_step(page, number)
    page.photograph("tutorial end")
    page.tap("#buttons .primary")
    page.wait_for("#reactions button")
    assert "learn" not in page.address()
    page.photograph("lobby")


def take_tutorial_step(page, number):
    page.wait_for(TUTORIAL_CONTROL)
    page.photograph(f"tutorial {number:02}")
    step = page.address()
    page.tap(TUTORIAL_CONTROL)
    page.wait(lambda: page.address() != step, "the tutorial's next step")
    page.wait_for(f"{TUTORIAL_CONTROL}, #buttons .primary")


def read_the_rules_and_go_back(page):
    address = page.address()
    page.choose_from_menu("rules")
    page.wait_for("dialog[open] .example")
    page.photograph("rules")
    page.browser.back()
    page.wait_until_gone("dialog[open]")
    assert page.address() == address
    assert page.has(".seat")


def tap_forced_draws(page):
    page.tap('[data-action="ready"]')
    page.wait(lambda: page.play() == "draw", "a tap on a forced draw")
    page.wait_for("[data-move]")
    page.photograph("phase one")
    page.wait(lambda: page.play() == "draw", "a tap on another forced draw")


def set_pace_to_zero(page):
    def pace():
        return page.browser.run("return JSON.parse(localStorage.nlk).pace")

    page.tap("#open-menu")
    assert pace() > 0
    while (before := pace()) > 0:
        page.tap('dialog [data-action="faster"]')
        page.wait(lambda: pace() < before, "a faster pace")
    page.tap("#close-dialog")


def restart_host(page, nlk, host):
    moves = page.moves()
    host.kill()
    host.wait()
    page.wait_for('#banner[data-kind="offline"]')
    page.photograph("no connection")
    nlk.host(*HOST_FLAGS, "--web-port", host.web_port, port=host.port)
    page.wait_until_gone('#banner[data-kind="offline"]')
    page.wait(lambda: page.moves() == moves, "the same moves as before the restart")


def play_against_bots(page):
    page.tap("#close-dialog")
    page.choose_from_menu("ask_to_leave")
    page.tap('dialog [data-action="quit"]')
    page.tap("form .choices button:last-child")
    page.wait_for(".pile")
    assert "solo" in page.address()
    assert page.play_until('[data-action="ready"]')
    page.photograph("after a game against bots")
