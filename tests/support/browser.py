"""The page in a real Chromium."""

import json
import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from nlk_client.web.page_files import STATIC
from nlk_net.game.cards import pack
from tests.support.processes import TIMEOUT

PHONE = (360, 640)
_REST = "const REST_MS = 400;"
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    # A name that is no secure context, as a LAN address is none. Nothing else resolves.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_SETTLE = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const ends = ({effect}) => effect.getTiming().iterations < Infinity;
    // The bar of a forced move shrinks for as long as that move is on offer.
    const moving = () => document.getAnimations().some(
        each => each.playState === "running" && ends(each) && each.animationName !== "shrink");
    let before;
    do {
        before = document.body.innerHTML;
        await frame();
        await frame();
    } while (before !== document.body.innerHTML || moving());
}"""
_WATCH = """([selector, text, mark]) => {
    const matches = element => element.checkVisibility() && element.textContent.includes(text);
    new MutationObserver(() => {
        if ([...document.querySelectorAll(selector)].some(matches)) {
            document.documentElement.setAttribute(mark, "");
        }
    }).observe(document.body, {childList: true, subtree: true});
}"""


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("NLK_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    expect.set_options(timeout=TIMEOUT * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium_path(), args=_FLAGS, timeout=TIMEOUT * 1000
        )
        yield browser
        browser.close()


def covered(page, selector):
    """Return the elements that match and are covered, too narrow or off the screen."""
    return page.eval_on_selector_all(
        selector,
        """all => all.filter(element => {
            const {x, y, width, height} = element.getBoundingClientRect();
            const found = document.elementFromPoint(x + width / 2, y + height / 2);
            return !element.contains(found) || width < 24 || x < 0 || x + width > innerWidth;
        }).map(element => element.outerHTML.slice(0, 100))""",
    )


class HeldLink:
    """A page's socket, on which the taps can be held back. The views go on arriving."""

    def __init__(self, page):
        self.held = None
        page.route_web_socket("**/ws?*", self._connect)
        page.reload()

    def _connect(self, to_page):
        self.to_page, self._to_gateway = to_page, to_page.connect_to_server()
        self.held = None
        to_page.on_message(self._pass_on)

    def _pass_on(self, tap):
        if self.held is None or "alive" in tap:
            self._to_gateway.send(tap)
        else:
            self.held.append(tap)

    def hold(self):
        self.held = []

    def release(self):
        held, self.held = self.held, None
        for tap in held:
            self._to_gateway.send(tap)


class Visitor:
    """One browser of its own, with its own cookies.

    Unless it is `patient`, its controls rest for only a moment, which saves most of a test's time.
    """

    def __init__(self, browser, url, size=PHONE, pace=0, *, patient=False, **options):
        self.url, self.problems = url.replace("127.0.0.1", "lan.test"), []
        self.view = {}  # as the gateway has sent it
        self._watches = 0
        viewport = {"width": size[0], "height": size[1]}
        touch = {"has_touch": True, "is_mobile": True} if min(size) < 500 else {}
        self.context = browser.new_context(viewport=viewport, **touch, **options)
        self.context.set_default_timeout(TIMEOUT * 1000)
        self.context.add_init_script(
            f"try {{ localStorage.nlk ??= JSON.stringify({{pace: {pace}}}) }} catch {{}}"
        )
        if not patient:
            self.set_rest(20)
        self.page = self.open()

    def set_rest(self, milliseconds):
        """Have the controls rest for this long, from the next load of the page on."""
        source = (STATIC / "guard.js").read_text("utf-8")
        assert _REST in source
        changed = source.replace(_REST, f"const REST_MS = {milliseconds};")
        self.context.route(
            "**/guard.js", lambda route: route.fulfill(body=changed, content_type="text/javascript")
        )

    def open(self):
        page = self.context.new_page()
        page.on("pageerror", lambda error: self.problems.append(error.message))
        page.on("console", lambda m: "Security Policy" in m.text and self.problems.append(m.text))
        page.on("websocket", lambda socket: socket.on("framereceived", self._received))
        page.goto(self.url)
        return page

    def _received(self, frame):
        if isinstance(frame, str):  # A bridged bot's frames are binary.
            self.view |= json.loads(frame)

    def type_name(self, name):
        field = self.page.get_by_role("textbox")
        field.fill(name)
        field.press("Enter")

    def enter(self, name):
        self.type_name(name)
        self.page.wait_for_selector(".seat")
        return self

    def tap(self, action, argument=None):
        named = f'[data-argument="{argument}"]' if argument else ""
        scope = "dialog" if self.page.locator("dialog[open]").count() else ".room"
        self.page.locator(f'{scope} [data-action="{action}"]{named}').first.click()

    def open_dialog(self, action):
        self.tap("menu")
        self.page.locator(f'dialog [data-action="{action}"]').click()
        self.page.wait_for_selector('dialog [data-action="language"]', state="detached")

    def close_dialog(self):
        self.page.click("#close-dialog")
        self.page.wait_for_selector("dialog[open]", state="detached")

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def watch_for(self, selector, text=""):
        """Have the page note an element that may be gone again before the test could look.

        Returns a locator that is attached from the moment at which the element was shown.
        """
        self._watches += 1
        mark = f"data-seen-{self._watches}"
        self.page.evaluate(_WATCH, [selector, text, mark])
        return self.page.locator(f"html[{mark}]")

    def settle(self):
        """Wait until the page has redrawn itself after a change of size, and nothing moves."""
        self.page.evaluate(_SETTLE)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})
        self.settle()

    def view_of_decision(self):
        """Return the view that the page's decision was drawn from.

        Playwright reports frames apart from the page, so `view` may lag behind it.
        """
        turn = self.page.get_attribute("[data-move]", "data-turn")
        while f'"turn": {turn},' not in json.dumps(self.view):
            self.page.wait_for_timeout(10)
        return self.view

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

    def tutorial_steps(self):
        """Yield the move that each step asks for, or "next", and then tap it. Stop at the last."""
        page = self.page
        while True:
            page.wait_for_selector(".suggested, #answers .primary, #buttons .primary")
            if page.locator("#buttons .primary").count():
                return
            control = page.locator(".suggested, #answers .primary")
            step = page.url
            yield control.get_attribute("data-move") or "next"
            control.click()
            page.wait_for_function("step => location.href !== step", arg=step)

    def say(self, text):
        self.page.click("#open-chat")
        self.page.get_by_role("textbox").fill(text)
        self.page.keyboard.press("Enter")
        self.page.click("#close-chat")

    def until_served(self):
        """Wait until the gateway has answered all taps."""
        self.page.wait_for_selector(".tapped, #blocks:empty:visible", state="detached")

    def crowd(self):
        """Reload the page, and give it 40 cards to play and a full bout in every view."""
        cards, move = list(pack(9)), {"turn": 0, "label": "lead", "suggested": False}
        held = {"trump": False, "unplayable": False}
        crowded = {
            "hand": [held | {"card": c, "move": move | {"move": f"lead {c}"}} for c in cards[:40]],
            "centre": {"type": "Bout", "cards": cards[-17:], "trump": "S"},
        }

        def relay(to_page):
            def rewrite(frame):
                parts = json.loads(frame).items()
                to_page.send(json.dumps({name: crowded.get(name, part) for name, part in parts}))

            to_page.connect_to_server().on_message(rewrite)

        self.page.route_web_socket("**/ws?*", relay)
        self.page.reload()
        self.page.wait_for_selector(".held-card")

    def play_until(self, condition=lambda moves: False):
        while (moves := self.moves()) and not condition(moves):
            self.play()
        return moves
