"""Turns the news from the host into a scene. It runs under trio."""

import math
import time
from typing import Protocol

import trio

from nlk_client.i18n import tr
from nlk_client.screen import choices, theme
from nlk_client.screen.scene import Flight, LogLine, Scene
from nlk_client.session.session import Decision, Happened, News, Notice, Session
from nlk_client.text.decisions import suggestion
from nlk_client.text.narration import narrate
from nlk_client.text.tables import dozes
from nlk_net.game.events import Drew, Ended, Event, Gave, Kept, Trump
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Said, TableInfo, Tables, Welcome
from nlk_net.protocol.requests import Join

GUARD_SECONDS = 0.4  # about a person's reaction time: an earlier key was meant for something else
_FLIGHT_SHARE = 0.8  # of the pace
_LONGEST_FLIGHT_SECONDS = 1.0


class Stage(Protocol):
    """The screen library's side. No method waits."""

    def redraw(self) -> None: ...

    def ring(self) -> None: ...

    def open_dialog(self, name: str) -> None: ...

    def show_tables(self, page: Tables) -> None: ...


class Presenter:
    def __init__(self, session: Session, stage: Stage) -> None:
        self.session = session
        self.state = session.state
        self.stage = stage
        self.scene = Scene(open_hands=session.preferences.open_hands)
        self.bell = session.preferences.bell
        self.lesson_read = trio.Event()
        self.came_from: Join | None = None  # to go back to, if a move to another table fails
        self._guard_until = -math.inf

    @property
    def guarded(self) -> bool:
        return time.monotonic() < self._guard_until

    def guard(self) -> None:
        if self.session.playback.pace:
            self._guard_until = time.monotonic() + GUARD_SECONDS

    async def run(self) -> None:
        """Until the games are over. Raises `ClientError`."""
        while not self.session.finished:
            await self._follow(await self.session.next())
            self.refresh()

    def refresh(self) -> None:
        scene, state, preferences = self.scene, self.state, self.session.preferences
        scene.table, scene.game, scene.verdict = state.table, state.game, state.verdict
        offline = self.session.offline
        scene.banner = tr("{reason} Reconnecting...", reason=offline.reason) if offline else ""
        if not offline and state.table and dozes(state.table):
            scene.banner = tr("A bot plays for you. Press Enter to take over.")
        if scene.prompt is None:
            offered = choices.buttons(state, preferences)
            # The selection follows its button; if that has gone, it is back on the safe first one.
            chosen = scene.choices[scene.selected].action if scene.choices else ""
            if offered and not scene.choices:
                self.guard()
            scene.choices = offered
            scene.select(chosen)
        playing = scene.running is not None and not scene.call
        scene.keys = choices.keys(preferences, deciding=scene.prompt is not None, playing=playing)
        self.stage.redraw()

    def say(self, text: str) -> None:
        self.scene.log.append(LogLine(text, theme.GOLD))

    def close_prompt(self) -> None:
        scene = self.scene
        if scene.prompt:
            scene.prompt, scene.choices, scene.selected = None, [], 0
            scene.lesson, scene.deadline = "", None

    async def _follow(self, news: News) -> None:
        scene = self.scene
        match news:
            case Welcome(table=None):
                self.close_prompt()
            case TableInfo():
                self._table(news)
            case Happened():
                self._happened(news)
                for lesson in news.lessons:
                    await self._teach(lesson)
            case Decision():
                self._decision(news)
            case Said(name, text):
                scene.chat.append(LogLine(f"<{name}> {text}", theme.CHAT))
                scene.chat_at = time.monotonic()
            case Tables():
                self.stage.show_tables(news)
            case Notice(text, error):
                self.say(text)
                if error and error.code == Code.TIMEOUT:
                    self.close_prompt()
                if error and error.re == "join" and self.came_from:
                    back, self.came_from = self.came_from, None
                    await self.session.client.send(back)

    def _table(self, table: TableInfo) -> None:
        before, lines = self.session.table_news()
        if self.scene.table and self.scene.table.table != table.table:
            self.scene.log.clear()
            self.scene.chat.clear()
        self.scene.log.extend(LogLine(line, theme.CHAT) for line in lines)
        if before is None:
            self.came_from = None
        if not table.playing:
            self.scene.deadline = self._in(table.starts_in)

    def _happened(self, news: Happened) -> None:
        scene, game = self.scene, self.state.game
        self.close_prompt()
        if game is None:
            return
        scene.waiting = news.waiting if news.waiting in range(len(game.names)) else None
        scene.deadline, scene.flight = self._when(news.deadline), None
        for event in news.events:
            ink = theme.GOLD if isinstance(event, Trump | Ended) else theme.PLAIN
            scene.log.append(LogLine(narrate(event, game, scene.style), ink))
        if news.events and not news.replay:
            scene.flight = self._flight(news.events[0], game.gave_own)

    def _flight(self, event: Event, gave_own: bool) -> Flight | None:
        playback = self.session.playback
        seconds = min(playback.pace * _FLIGHT_SHARE, _LONGEST_FLIGHT_SECONDS)
        if not seconds or playback.skipping:
            return None
        match event:
            case Drew(card=card):
                return Flight(card, "talon", "drawn", time.monotonic(), seconds / 2)
            case Kept(seat, card):
                return Flight(card, "drawn", seat, time.monotonic(), seconds)
            case Gave(seat, to, card):
                return Flight(card, seat if gave_own else "drawn", to, time.monotonic(), seconds)
        return None

    def _decision(self, decision: Decision) -> None:
        scene, prompt = self.scene, decision.prompt
        assert self.state.game
        scene.prompt, scene.lesson = prompt, decision.lesson or ""
        scene.deadline = self._when(decision.deadline)
        scene.choices = choices.moves(prompt, self.state.game, scene.style)
        scene.select(suggestion(prompt))
        self.guard()
        if self.bell:
            self.stage.ring()

    async def _teach(self, lesson: str) -> None:
        self.scene.lesson, self.scene.call = lesson, tr("Enter: go on")
        self.lesson_read = trio.Event()
        self.guard()
        self.refresh()
        await self.lesson_read.wait()
        self.scene.lesson = self.scene.call = ""

    def _when(self, deadline: float | None) -> float | None:
        return None if deadline is None else self._in(deadline - trio.current_time())

    def _in(self, seconds: float | None) -> float | None:
        return None if seconds is None else time.monotonic() + seconds
