"""Turns actions into moves and requests.

`act` is called for each key or tap in order, and it takes effect at once. Only what must wait,
sending and searching, is queued for trio.
"""

import math
from collections.abc import Awaitable, Callable

import trio
from msgspec.structs import replace

from nlk_client.i18n import tr
from nlk_client.scene.actions import Action, Command, Play
from nlk_client.scene.presenter import Presenter
from nlk_client.session.hints import hint
from nlk_client.state.client import name_to_join
from nlk_client.text.tables import NO_HINTS
from nlk_net.protocol.replies import Prompt
from nlk_net.protocol.requests import AddBot, Join, Leave, Move, RemoveBot, Request

PACES = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_BOTS: dict[Action | None, Request] = {
    Command.ADD_NORMAL_BOT: AddBot("normal"),
    Command.ADD_EASY_BOT: AddBot("easy"),
    Command.ADD_HARD_BOT: AddBot("hard"),
    Command.ADD_EXPERT_BOT: AddBot("expert"),
    Command.REMOVE_BOT: RemoveBot(),
}


class Controls:
    def __init__(self, presenter: Presenter) -> None:
        self._presenter = presenter
        self._scene = presenter.scene
        self._session = presenter.session
        self._queue, self._jobs = trio.open_memory_channel[Callable[[], Awaitable[None]] | None](
            math.inf
        )
        self._hint_wanted = trio.Event()
        self._previous: Action | None = None

    async def run(self) -> None:
        """Until the player leaves."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._give_hints)  # apart, so that no move waits for one
            while job := await self._jobs.receive():
                await job()
                self._presenter.refresh()
            nursery.cancel_scope.cancel()

    def act(self, action: Action | None) -> Command | None:
        """None is a key with no meaning. Returns the command, if it is one that opens a dialog."""
        self._queue.send_nowait(self._show_presence)
        coaching, dialog = self._presenter.board is not None, self._do(action)
        # `q` closes the coach too, so there it counts as having been in the help.
        self._previous = Command.HELP if coaching else dialog or action
        self._presenter.refresh()
        return dialog

    def request(self, *requests: Request) -> None:
        if self._session.offline:
            self._presenter.say(tr("Not sent: there is no connection yet."))
        else:
            self._send(*requests)
        self._queue.send_nowait(self._show_presence)

    def join(self, request: Join) -> None:
        table = self._scene.table
        assert table
        # A table closes behind its last client, so coming back must be able to remake it.
        watching = self._session.state.watching
        here = Join(
            name_to_join(table), watching, table.size, table.rules, wait=True, match=table.match
        )
        request = replace(request, wait=True)
        if request.table == here.table:
            request = replace(here, watch=request.watch)
        if request != here:
            self._presenter.came_from = here
            self.request(Leave(), request)

    def _do(self, action: Action | None) -> Command | None:
        scene, presenter = self._scene, self._presenter
        match action:
            case _ if presenter.board:
                if action is Command.QUIT or not presenter.guarded:
                    presenter.board.act(action)
            case Command.QUIT:
                self._quit()
            case Command.OWNER if self._session.state.is_owner:
                return action
            case Command.HELP | Command.STANDINGS:
                return action
            case Command.CHAT if not self._session.preferences.alone:
                return action
            case Command.NEXT | Command.PREVIOUS:
                scene.step_selection(1 if action is Command.NEXT else -1)
            case Command.REVIEW:
                presenter.open_review()
            case Command.DRILL if self._session.preferences.alone:
                presenter.say(self._session.switch_drill())
            case Command.AIDS if self._session.preferences.alone:
                presenter.say(self._session.switch_aids())
            case Command.HINT if not self._session.has_hints:
                presenter.say(tr(NO_HINTS))
            case Command.FASTER | Command.SLOWER:
                self._change_pace(faster=action is Command.FASTER)
            case Command.SKIP if scene.running and not scene.prompt:
                scene.flight = None
                self._session.playback.skip()
            case Command.BELL:
                presenter.bell = not presenter.bell
                presenter.say(tr("The bell is on.") if presenter.bell else tr("The bell is off."))
            case Command.HINT:
                self._hint_wanted.set()
            case _ if presenter.guarded:
                pass
            case Command.PRESS | Command.DECLINE if scene.call:
                presenter.lesson_read.set()
            case _ if scene.prompt:
                self._decide(scene.prompt, action)
            case _:
                return self._press(scene.chosen if action is Command.PRESS else action)
        return None

    def leave(self) -> None:
        self._queue.send_nowait(None)

    def _quit(self) -> None:
        game = self._scene.running
        in_game = game is not None and game.seat is not None and game.seat not in game.out
        # `q` also closes the help and the standings, and may have been pressed twice there.
        asks = in_game or self._previous in (Command.HELP, Command.STANDINGS)
        hosting = self._session.preferences.invitation is not None
        if self._previous is Command.QUIT or not (asks or hosting):
            self.leave()
        elif hosting:
            self._presenter.say(tr("Leaving stops the host for everybody. Press q again to do so."))
        else:
            self._presenter.say(tr("Press q again to leave the game."))

    def _change_pace(self, *, faster: bool) -> None:
        playback = self._session.playback
        if faster:
            pace = max((pace for pace in PACES if pace < playback.pace), default=0.0)
        else:
            pace = min((pace for pace in PACES if pace > playback.pace), default=playback.pace)
        playback.set_pace(pace)
        self._presenter.say(tr("Pace: {n} s a move.", n=f"{pace:g}"))

    def _decide(self, prompt: Prompt, action: Action | None) -> None:
        if move := self._presenter.picker.pick(action):
            self._presenter.close_prompt()
            self._send(Move(prompt.turn, move))

    def _press(self, button: Action | None) -> Command | None:
        state = self._session.state
        if not (state.table and self._scene.number_of(button)):
            return None
        match button:
            case _ if self._session.offline:
                self.request()
            case Command.READY | Command.REMATCH | Command.NEW_MATCH:
                self.request(state.ready())
            case Command.UNREADY:
                self.request(state.unready())
            case Command.FILL:
                self.request(*state.fill_and_ready(AddBot(self._session.preferences.level)))
            case Command.ADD_BOT:
                self.request(AddBot(self._session.preferences.level))
            case Command.START:
                self.request(*state.start_now())
            case Command.REVIEW:
                self._presenter.open_review()
            case Command.SIT:
                self.join(Join(name_to_join(state.table)))
            case Command.CONFIGURE | Command.TABLES | Command.STANDINGS | Command.OWNER:
                return button
            case _ if button in _BOTS:
                self.request(_BOTS[button])
        return None

    def _send(self, *requests: Request) -> None:
        self._queue.send_nowait(lambda: self._session.request(*requests))

    async def _show_presence(self) -> None:
        if await self._session.show_presence() and not self._scene.prompt:
            self._presenter.say(tr("Welcome back."))

    async def _give_hints(self) -> None:
        scene, hinted, move, words = self._scene, None, "", ""
        while True:
            await self._hint_wanted.wait()
            self._hint_wanted = trio.Event()
            if (prompt := scene.prompt) and scene.game and prompt is not hinted:
                hinted, (move, words) = (
                    prompt,
                    await hint(prompt, scene.game, scene.style, self._session.searcher),
                )
            if prompt and scene.prompt is prompt:
                scene.lesson = ""
                self._presenter.say(words)
                scene.select(Play(move))
                self._presenter.refresh()
