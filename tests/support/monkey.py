"""A monkey that plays whole games on the page, with the slow and doubled taps of a real hand.

It looks at the page, aims at a control, and lands on that spot up to 300 ms later, whatever stands
there by then. It also taps twice, taps Skip, reloads and drops the link. It keeps to one move for
each decision, so the moves that it aimed at must be exactly those in the host's record.

`python -m tests.support.monkey FIRST LAST` plays a game for each seed in that range.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from nlk_net.game import Replay
from tests.support.browser import PHONE, Visitor, chromium
from tests.support.processes import Processes

NAME = "Monkey"
SIZES = (PHONE, (640, 360), (1280, 720))  # The last has a mouse, and the others a touch screen.
PACE = 0.1
_LONGEST_AIM_MS = 300
_LONGEST_GAP_MS = 200  # This lies between the two halves of a double tap.

# A busy machine can deliver a tap much later than it was meant to land. The page promises nothing
# about such a tap, so it is withheld, and so is the second half of it.
_PREPARE = """
window.monkey = {landsBy: Infinity, isLate: false, lateTaps: 0};
addEventListener("pointerdown", () => {
    monkey.isLate = performance.now() > monkey.landsBy;
    monkey.lateTaps += monkey.isLate;
    monkey.landsBy = monkey.isLate ? 0 : performance.now() + 280;
}, true);
addEventListener("click", event => monkey.isLate && event.stopImmediatePropagation(), true);
window.WebSocket = class extends WebSocket {
    constructor(address) {
        super(address);
        monkey.socket = this;
    }
};
"""
_LOOK = """() => {
    const describe = element => {
        const {x, y, width, height} = element.getBoundingClientRect();
        const suggested = element.classList.contains("suggested");
        return {...element.dataset, suggested, x: x + width / 2, y: y + height / 2};
    };
    const all = selector => [...document.querySelectorAll(selector)].map(describe);
    const [moves, skip] = ["[data-move]", "[data-action=skip]"].map(all);
    const isOver = document.querySelector(".summary") !== null;
    if (moves.length + skip.length === 0 && !isOver) return null;
    monkey.landsBy = performance.now() + 380;
    const lateTaps = monkey.lateTaps;
    monkey.lateTaps = 0;
    const isCovered = document.querySelector("dialog[open], .chatting") !== null;
    return {moves, skip, isOver, isCovered, lateTaps};
}"""
# The socket swallows what the page sends for a while, and then closes.
_DROP_LINK = """milliseconds => {
    const socket = monkey.socket;
    socket.send = () => {};
    setTimeout(() => socket.close(), milliseconds);
}"""


class Monkey:
    def __init__(self, visitor, seed, counts):
        self._page, self._random, self._counts = visitor.page, Random(seed), counts
        self._has_touch = self._page.evaluate("navigator.maxTouchPoints > 0")
        self._aims = {}  # Each decision with a choice has its move here, by the turn's number.

    def play_game(self):
        """Return the moves that were aimed at where there was a choice, in their order."""
        while not (seen := self._look())["isOver"]:
            if seen["isCovered"]:  # A stray tap has opened the menu or the chat.
                self._page.keyboard.press("Escape")
            elif seen["moves"]:
                self._tap(self._choose(seen["moves"]))
            else:
                self._counts["aims at Skip"] += 1
                self._tap(seen["skip"][0])
            self._disturb()
        return [move for _turn, move in sorted(self._aims.items())]

    def _look(self):
        seen = self._page.wait_for_function(_LOOK).json_value()
        self._counts["taps withheld as too late"] += seen["lateTaps"]
        return seen

    def _choose(self, offers):
        self._counts["aims at a move"] += 1
        if len(offers) == 1:
            return offers[0]
        # It mostly takes the suggestion, since a game of random moves can be very long.
        weights = [4 * len(offers) if offer["suggested"] else 1 for offer in offers]
        (fancied,) = self._random.choices(offers, weights)
        move = self._aims.setdefault(int(fancied["turn"]), fancied["move"])
        return next(offer for offer in offers if offer["move"] == move)

    def _tap(self, spot):
        press = self._page.touchscreen.tap if self._has_touch else self._page.mouse.click
        self._page.wait_for_timeout(self._random.uniform(0, _LONGEST_AIM_MS))
        press(spot["x"], spot["y"])
        if self._random.random() < 0.4:
            self._counts["double taps"] += 1
            self._page.wait_for_timeout(self._random.uniform(0, _LONGEST_GAP_MS))
            press(spot["x"], spot["y"])

    def _disturb(self):
        luck = self._random.random()
        if luck < 0.03:
            self._counts["reloads"] += 1
            self._page.reload()
        elif luck < 0.07:
            self._counts["dropped links"] += 1
            self._page.evaluate(_DROP_LINK, self._random.uniform(0, 600))


def aimed_and_played(nlk, visit, seed, counts, rest_ms=None):
    """Have a monkey play a game. Return the moves that it aimed at, and those that were played.

    Both lists hold only the moves with a choice. `rest_ms` replaces the controls' time of rest.
    """
    store, games = f"store{seed}", nlk.folder / f"games{seed}"
    host = nlk.host("--web", "--players", 4, "--bots", 3, "--seed", seed, "--data", store)
    visitor = visit(host.url, SIZES[seed % len(SIZES)], PACE, patient=True)
    if rest_ms is not None:
        visitor.set_rest(rest_ms)
    visitor.context.add_init_script(_PREPARE)
    visitor.page.reload()
    visitor.enter(NAME).start()
    aimed = Monkey(visitor, seed, counts).play_game()
    assert visitor.problems == []
    visitor.context.close()

    nlk.start("admin", "export", games, "--data", store).finish()
    host.kill()
    (record,) = games.iterdir()
    replay = Replay.from_record(record.read_bytes())
    seat = replay.setup.names.index(NAME)
    played = [
        move
        for game, move, _ in replay.steps()
        if game.to_move == seat and len(game.legal_moves) > 1
    ]
    counts["moves with a choice"] += len(played)
    return aimed, played


def _main(first, last):
    counts, failures = Counter(), 0
    with tempfile.TemporaryDirectory() as home, Processes(Path(home)) as nlk, chromium() as browser:

        def visit(*arguments, **options):
            return Visitor(browser, *arguments, **options)

        for seed in range(int(first), int(last)):
            aimed, played = aimed_and_played(nlk, visit, seed, counts)
            counts["games"] += 1
            if aimed != played:
                failures += 1
                print(f"Seed {seed}:\n  aimed at {aimed}\n  played   {played}", flush=True)
    for what, count in sorted(counts.items()):
        print(f"{count:8,} {what}")
    print(f"{failures:8,} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
