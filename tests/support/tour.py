"""A walk through every view of the page, for the checks that must hold in all of them.

`python -m tests.support.tour FOLDER LANGUAGE SEATS SIZE...` saves a screenshot of each view.
A size is written as 360x640, and may end in `@200` for a text twice as large or `@dark` for
Chromium's forced dark theme.
"""

import sys
import tempfile
from pathlib import Path

from tests.support.browser import PHONE, Visitor, chromium
from tests.support.processes import Processes

TELEVISION = (1920, 1080)
NAMES = {
    "en": ("Anna", "Bob", "Cleo"),
    "uk": ("Оля", "Богдан", "Ярина"),
    "hu": ("Éva", "Bőgő", "Örs"),
}
_DIALOGS = ("rules", "history", "standings", "invite", "tables", "devices", "owner", "ask_to_pause")
# A splash may be gone before anybody has looked at it, so the tour shows a copy of each afterwards.
_KEEP_SPLASHES = """() => {
    window.splashes = {};
    new MutationObserver(changes => {
        for (const shown of changes.flatMap(change => [...change.addedNodes])) {
            splashes[shown.className] ??= shown.cloneNode(true);
        }
    }).observe(splash, {childList: true});
}"""


def tour(nlk, visit, language="en", seats=4):
    """Yield the name of each view, and the visitor whose page shows it now."""
    flags = ["--players", seats, "--bots", seats - 1, "--match", 1, "--rule", "take=all"]
    host = nlk.host("--web", "--ladder", "--seed", "tour", *flags)
    names = NAMES[language]
    owner = visit(host.url, locale=language)
    owner.page.wait_for_selector("form")
    yield "first screen", owner
    yield from _tutorial(owner, names[0])
    yield "lobby", owner
    guest = visit(host.url, pace=0.1, locale=language).enter(names[1])
    yield from _dialogs(owner, guest)
    television = visit(host.url + "?watch", TELEVISION, locale=language)
    television.resize(*PHONE)
    yield from _door(owner, guest, television, names)
    television.resize(*TELEVISION)
    yield "television before a game", television
    yield from _game(owner, guest, television)
    yield from _practice(owner)
    yield from _new_device(owner, visit(host.url, locale=language), names[0])
    host.terminate()
    television.resize(*PHONE)
    television.page.wait_for_selector("#banner p")
    yield "no host", television
    stranger = visit(nlk.host("--web", "--password", "szia").url, locale=language)
    stranger.type_name(names[0])
    stranger.page.wait_for_selector("[type=password]")
    yield "password", stranger


def _tutorial(learner, name):
    page = learner.page
    page.get_by_role("textbox").fill(name)
    page.locator("form .choices button").first.click()
    page.wait_for_selector("#answers .primary")
    yield "tutorial welcome", learner
    for step in learner.tutorial_steps():
        if step in ("give 1", "throw KD", "take"):
            yield f"tutorial {step}", learner
    yield "tutorial end", learner
    page.click("#buttons .primary")
    page.wait_for_selector("#reactions button")


def _dialogs(owner, guest):
    page = owner.page
    owner.tap("menu")
    yield "menu", owner
    owner.tap("lessons")
    owner.close_dialog()
    for action in (*_DIALOGS, "ask_to_leave"):
        owner.open_dialog(action)
        owner.until_served()
        yield action, owner
        owner.close_dialog()
    for action in ("bots", "size_and_rules"):
        owner.tap(action)
        yield action, owner
        owner.close_dialog()
    owner.open_dialog("tables")
    owner.tap("new_table")
    page.locator("dialog input").fill(" ")
    page.click("dialog .primary")
    page.wait_for_selector("dialog .problem")
    yield "new table", owner
    owner.close_dialog()
    guest.say(" ".join(["😀" * 5] * 40))
    page.wait_for_selector("#unread:not([hidden])", state="attached")
    yield "long chat line", owner
    page.evaluate("document.getElementById('open-chat').click()")
    yield "chat", owner
    page.keyboard.press("Escape")


def _door(owner, guest, newcomer, names):
    """After a kick, a newcomer from the same address has to be let in."""
    owner.open_dialog("owner")
    owner.tap("ask_to_kick")
    owner.page.wait_for_selector('[data-action="confirm"]')
    yield "confirm", owner
    owner.tap("confirm")
    guest.page.wait_for_selector(".cover .problem")
    yield "kicked", guest
    newcomer.type_name(names[2])
    newcomer.page.wait_for_selector("#banner p")
    yield "at the door", newcomer
    owner.page.wait_for_selector("dialog[open]", state="detached")
    owner.open_dialog("owner")
    yield "somebody at the door", owner
    for name in (names[2], names[1]):
        owner.tap("admit", name)
        owner.page.wait_for_selector(
            f'[data-action=admit][data-argument="{name}"]', state="detached"
        )
    owner.close_dialog()
    newcomer.page.wait_for_selector("#banner p", state="detached")


def _game(owner, guest, television):
    page = owner.page
    page.evaluate(_KEEP_SPLASHES)
    owner.start()
    owner.moves()
    guest.page.locator("[name=name]").press("Enter")
    guest.page.wait_for_selector("#buttons .note")
    yield "latecomer", guest
    guest.tap("menu")
    guest.tap("play_bots")
    guest.page.wait_for_selector("[data-move]")
    guest.play_until(lambda moves: len(moves) == 1)
    yield "forced draw", guest
    guest.context.close()
    owner.play_until(lambda moves: moves[0].startswith(("lead", "beat", "throw")))
    yield "lesson", owner
    owner.tap("menu")
    owner.tap("lessons")
    owner.close_dialog()
    assert owner.play_until(lambda moves: "take" in moves and page.locator(".unplayable").count())
    owner.tap("react")
    television.page.wait_for_selector(".reaction")
    yield "television in a game", television
    yield "defending", owner
    page.locator(".unplayable").first.click()
    page.wait_for_selector("#remarks p")
    yield "why not", owner
    owner.tap("hint")
    page.wait_for_selector("#remarks p")
    yield "hint", owner
    owner.play_until()
    page.wait_for_selector("dialog .podium")
    yield "podium", owner
    television.page.wait_for_selector(".podium")
    yield "television after a match", television
    owner.close_dialog()
    yield "after a match", owner
    for kind in page.evaluate("Object.keys(splashes)"):
        page.evaluate("kind => splash.replaceChildren(splashes[kind])", kind)
        yield kind, owner
        page.evaluate("splash.replaceChildren()")
    owner.open_dialog("standings")
    page.wait_for_selector("dialog table ~ table")
    yield "ratings", owner
    owner.close_dialog()
    owner.tap("review")
    page.wait_for_selector("#panel p")
    yield "review", owner


def _answer(visitor, place):
    visitor.page.locator('[data-action="answer"]').nth(place).click()
    visitor.until_served()


def _practice(owner):
    """The review of the game is open, and is left. All else is reached by the menu."""
    page = owner.page
    if page.locator("#panel circle").count():
        _answer(owner, 0)
        yield "mistake", owner
    _answer(owner, -1)
    owner.tap("menu")
    owner.tap("puzzles")
    page.wait_for_selector("[data-move]")
    yield "puzzle", owner
    # Puzzles are played blindly until one is failed.
    while not page.locator("#panel p").count():
        page.wait_for_selector('[data-move], [data-action="answer"]')
        if page.locator("[data-move]").count():
            page.locator("[data-move]").last.click()
            owner.until_served()
        elif not page.locator("#panel p").count():
            _answer(owner, 0)
    _answer(owner, 2)
    yield "failed puzzle", owner
    _answer(owner, 1)
    yield "a step of a line", owner
    _answer(owner, -1)
    _answer(owner, -1)
    for action in ("my_games", "statistics"):
        owner.open_dialog(action)
        page.wait_for_selector("dialog .item")
        yield action, owner
        owner.close_dialog()


def _new_device(old, new, name):
    old.open_dialog("devices")
    old.tap("add_device")
    old.page.wait_for_selector("dialog h3")
    yield "device code", old
    old.close_dialog()
    old.open_dialog("ask_to_leave")
    old.tap("quit")
    old.page.wait_for_selector(".cover form")
    new.type_name(name)
    new.page.wait_for_selector("[name=code]")
    yield "name is held", new
    new.page.click("form .primary")
    new.page.wait_for_selector(".number")
    yield "asking the operator", new


def _screenshot(visitor, size, path):
    page = visitor.page
    dimensions, _, variant = size.partition("@")
    width, height = map(int, dimensions.split("x"))
    before = page.viewport_size
    if (before["width"], before["height"]) == PHONE:
        page.set_viewport_size({"width": width, "height": height})
    devtools = visitor.context.new_cdp_session(page)
    devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": variant == "dark"})
    page.evaluate(
        "size => document.documentElement.style.fontSize = size", "200%" * (variant == "200")
    )
    visitor.settle()
    page.screenshot(path=path)
    page.evaluate("document.documentElement.style.fontSize = ''")
    devtools.detach()
    page.set_viewport_size(before)


def save_screenshots(folder, language, seats, sizes):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home, Processes(Path(home)) as nlk, chromium() as browser:

        def visit(*arguments, **options):
            return Visitor(browser, *arguments, **options)

        for number, (name, visitor) in enumerate(tour(nlk, visit, language, seats)):
            for size in sizes[:1] if name.startswith("television") else sizes:
                _screenshot(visitor, size, folder / f"{size} {number:02} {name}.png")


if __name__ == "__main__":
    save_screenshots(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), sys.argv[4:])
