"""The page in a real Chromium."""

import json
import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from nlk_net.game.cards import pack

PHONE = (360, 640)
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    # A name that is no secure context, as a LAN address is none. Nothing else resolves.
    "--host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("NLK_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=_FLAGS)
        yield browser
        browser.close()


class Visitor:
    """One browser of its own, with its own cookies."""

    def __init__(self, browser, url, size=PHONE, pace=0, **options):
        self.url, self.problems = url.replace("127.0.0.1", "lan.test"), []
        self.view = {}  # as the gateway has sent it
        viewport = {"width": size[0], "height": size[1]}
        touch = {"has_touch": True, "is_mobile": True} if min(size) < 500 else {}
        self.context = browser.new_context(viewport=viewport, **touch, **options)
        self.context.add_init_script(
            f"try {{ localStorage.nlk ??= JSON.stringify({{pace: {pace}}}) }} catch {{}}"
        )
        self.page = self.open()

    def open(self):
        page = self.context.new_page()
        page.on("pageerror", lambda error: self.problems.append(error.message))
        page.on("console", lambda m: "Security Policy" in m.text and self.problems.append(m.text))
        page.on("websocket", lambda socket: socket.on("framereceived", self._received))
        page.goto(self.url)
        return page

    def _received(self, frame):
        self.view |= json.loads(frame)

    def type_name(self, name):
        field = self.page.get_by_role("textbox")
        field.fill(name)
        field.press("Enter")

    def enter(self, name):
        self.type_name(name)
        self.page.wait_for_selector(".seat")
        return self

    def tap(self, action, name=None):
        named = f'[data-name="{name}"]' if name else ""
        scope = "dialog" if self.page.locator("dialog[open]").count() else ".room"
        self.page.locator(f'{scope} [data-action="{action}"]{named}').first.click()

    def open_dialog(self, name):
        self.tap("open", "menu")
        self.page.locator(f'dialog [data-name="{name}"]').click()
        self.page.wait_for_selector('dialog [data-action="language"]', state="detached")

    def close_dialog(self):
        self.page.click("#close-dialog")
        self.page.wait_for_selector("dialog[open]", state="detached")

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def moves(self):
        """Those on offer at the next decision; none at the end of the game."""
        self.page.wait_for_selector('[data-move]:enabled, [data-action="ready"]')
        return self.page.eval_on_selector_all("[data-move]", "all => all.map(e => e.dataset.move)")

    def play(self, move=None):
        """By default the suggested move."""
        button = self.page.locator(f'[data-move="{move}"]' if move else ".suggested")
        turn = button.get_attribute("data-turn")
        button.click()
        self.page.wait_for_selector(f'[data-turn="{turn}"]', state="detached")

    def start(self, action="ready"):
        self.tap(action)
        self.page.wait_for_selector(".pile")

    def crowd(self):
        """Draw the present decision again, with 40 cards to play and a full bout."""
        cards, view = list(pack(9)), dict(self.view)
        move = {"turn": 0, "label": "lead", "suggested": False}
        view["hand"] = [{"card": c, "move": move | {"move": f"lead {c}"}} for c in cards[:40]]
        view["centre"] = {"bout": cards[-17:], "trump": "S"}
        script = "async view => { new (await import('./room.js')).Room(view, () => true) }"
        self.page.evaluate(script, view)

    def play_until(self, condition=lambda moves: False):
        while (moves := self.moves()) and not condition(moves):
            self.play()
        return moves
