"""Turns keys, clicks and dialogs' results into moves and requests. It runs under trio."""

import math
from typing import TypeAlias

import trio

from nlk_client.i18n import tr
from nlk_client.screen.presenter import Presenter
from nlk_client.text.decisions import hint, refusal
from nlk_net.game.moves import card_verb, split
from nlk_net.protocol.replies import Prompt
from nlk_net.protocol.requests import AddBot, Join, Leave, RemoveBot, Request

# "key X" for a key, the name of what was clicked, or a request that a dialog has made
Act: TypeAlias = str | Request

PACES = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_KEYS = {
    "enter": "press",
    **dict.fromkeys(["left", "up", "shift+tab"], "previous"),
    **dict.fromkeys(["right", "down", "tab"], "next"),
    **dict.fromkeys([" ", "t", "p"], "decline"),
    # On a Ukrainian layout, the key marked ? types a comma.
    **dict.fromkeys(["?", ",", "f1"], "help"),
    **dict.fromkeys(["+", "="], "faster"),
    "-": "slower",
    "h": "hint",
    "s": "skip",
    "b": "bell",
    "q": "quit",
}


class Controls:
    def __init__(self, presenter: Presenter) -> None:
        self._presenter = presenter
        self._scene = presenter.scene
        self._session = presenter.session
        self._inbox, self._acts = trio.open_memory_channel[Act](math.inf)
        self._digits: tuple[Prompt | None, str] = (None, "")
        self._quitting = False
        self._in_dialog = False

    def act(self, act: Act) -> None:
        """Called from the screen library's side."""
        self._inbox.send_nowait(act)

    async def run(self) -> None:
        """Until the player leaves."""
        async for act in self._acts:
            action = self._meaning(act) if isinstance(act, str) else None
            if action == "quit" and self._confirm_quit():
                return
            self._quitting &= action == "quit"
            if await self._session.show_presence() and not self._scene.prompt:
                self._presenter.say(tr("Welcome back."))
            if action:
                await self._do(action)
            elif not isinstance(act, str):
                await self._request(act)
            self._presenter.refresh()

    def _meaning(self, act: str) -> str | None:
        kind, key = split(act)
        if kind != "key":
            return act
        if self._in_dialog:  # pressed before it had opened
            return None
        if self._scene.prompt:
            if key.isascii() and key.isdigit():
                return f"digit {key}"
            return _KEYS.get(key)
        return next((c.action for c in self._scene.choices if c.key == key), _KEYS.get(key))

    def _confirm_quit(self) -> bool:
        game = self._scene.running
        in_game = game is not None and game.seat is not None and game.seat not in game.out
        if self._quitting or not in_game:
            return True
        self._quitting = True
        self._presenter.say(tr("Press q again to leave the game."))
        return False

    async def _do(self, action: str) -> None:
        scene, presenter, playback = self._scene, self._presenter, self._session.playback
        kind, detail = split(action)
        if action in ("next", "previous") and scene.choices:
            scene.selected = (scene.selected + (1 if action == "next" else -1)) % len(scene.choices)
        elif action == "help":
            self._open(action)
        elif action == "dialog closed":
            self._in_dialog = False
            presenter.guard()
        elif action in ("faster", "slower"):
            self._change_pace(faster=action == "faster")
        elif action == "skip" and scene.running and not scene.prompt:
            scene.flight = None
            playback.skip()
        elif action == "bell":
            presenter.bell = not presenter.bell
            presenter.say(tr("The bell is on.") if presenter.bell else tr("The bell is off."))
        elif action == "hint" and scene.prompt and scene.game:
            scene.lesson = ""
            move, words = hint(scene.prompt, scene.game, scene.style)
            presenter.say(words)
            scene.select(move)
        elif presenter.guarded:
            pass
        elif scene.call:
            if action in ("press", "go on", "decline"):
                presenter.lesson_read.set()
        elif scene.prompt:
            await self._decide(scene.prompt, action, kind, detail)
        elif scene.choices:
            await self._press(scene.choices[scene.selected].action if action == "press" else action)

    def _change_pace(self, *, faster: bool) -> None:
        playback = self._session.playback
        if faster:
            pace = max((pace for pace in PACES if pace < playback.pace), default=0.0)
        else:
            pace = min((pace for pace in PACES if pace > playback.pace), default=playback.pace)
        playback.set_pace(pace)
        self._presenter.say(tr("Pace: {n} s a move.", n=f"{pace:g}"))

    async def _decide(self, prompt: Prompt, action: str, kind: str, detail: str) -> None:
        scene, last = self._scene, prompt.legal[-1]
        if action == "press":
            action = scene.choices[scene.selected].action
        elif action == "decline" and last in ("take", "pass"):
            action = last
        elif kind == "digit":
            action = self._by_digit(prompt, detail)
        elif kind == "card" and prompt.view.phase == 2:
            action = f"{card_verb(prompt.legal)} {detail}"
            if action not in prompt.legal:
                self._presenter.say(refusal(action, prompt, scene.style))
        if action in prompt.legal:
            self._presenter.close_prompt()
            await self._session.answer(prompt, action)

    def _by_digit(self, prompt: Prompt, digit: str) -> str:
        """The move, once the digits so far can mean only one. Until then they select."""
        choices = self._scene.choices
        earlier = self._digits[1] if self._digits[0] is prompt else ""
        digits = earlier + digit if int(earlier + digit) <= len(choices) else digit
        self._digits = (prompt, digits)
        if not 1 <= int(digits) <= len(choices):
            return ""
        self._scene.selected = int(digits) - 1
        return choices[int(digits) - 1].action if int(digits) * 10 > len(choices) else ""

    async def _press(self, action: str) -> None:
        state = self._presenter.state
        if not (state.table and self._scene.number_of(action)):
            return
        if self._session.offline:
            self._presenter.say(tr("Not sent: there is no connection yet."))
            return
        match action:
            case "ready":
                await self._request(state.ready())
            case "unready":
                await self._request(state.unready())
            case "fill":
                await self._session.client.send(*state.fill_and_ready(AddBot()))
            case "add bot":
                await self._request(AddBot())
            case "add easy bot" | "add hard bot":
                await self._request(AddBot(action.split()[1]))
            case "remove bot":
                await self._request(RemoveBot())
            case "sit":
                await self._request(Join(state.table.table))
            case "configure" | "tables":
                self._open(action)

    def _open(self, dialog: str) -> None:
        self._in_dialog = True
        self._presenter.stage.open_dialog(dialog)

    async def _request(self, request: Request) -> None:
        client = self._session.client
        if self._session.offline:
            self._presenter.say(tr("Not sent: there is no connection yet."))
        elif isinstance(request, Join) and (table := self._scene.table):
            # A table closes behind its last client, so coming back must be able to remake it.
            here = Join(table.table, self._presenter.state.watching, table.size, table.rules)
            if request.table == here.table:
                if request.watch == here.watch:
                    return
                request = Join(here.table, request.watch, here.players, here.rules)
            self._presenter.came_from = here
            await client.send(Leave(), request)
        else:
            await client.send(request)
