"""Turns the news from the host into a scene. It runs under trio."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import trio

from nlk_client.coach.board import Stop
from nlk_client.coach.drill import drill
from nlk_client.i18n import tr
from nlk_client.scene import choices
from nlk_client.scene.coaching import SceneBoard, show_review
from nlk_client.scene.picking import Picker
from nlk_client.scene.scene import Flight, LogLine, Scene, Tone
from nlk_client.session.searcher import SearchFailed
from nlk_client.session.session import Decision, Happened, News, Notice, Session
from nlk_client.state.client import name_to_join
from nlk_client.state.game import Aids
from nlk_client.text.narration import narrate, order_out
from nlk_client.text.tables import NOTHING_TO_REVIEW, dozes, dozing_text
from nlk_net.game.events import Drew, Ended, Event, Gave, Kept, Trump
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Said, Standings, TableInfo, Tables, Welcome
from nlk_net.protocol.requests import Join

GUARD_SECONDS = 0.4  # keys are ignored this long after a question appears: a reaction time
_FLIGHT_SHARE = 0.8  # of the pace
_LONGEST_FLIGHT_SECONDS = 1.0


class Display(Protocol):
    """What draws the scene. No method waits."""

    def redraw(self) -> None: ...

    def ring(self) -> None: ...

    def show_list(self, page: Tables | Standings) -> None: ...

    def show_final_standings(self) -> None: ...


class Presenter:
    def __init__(self, session: Session, display: Display) -> None:
        self.session = session
        self.state = session.state
        self.display = display
        self.scene = Scene()
        self.picker = Picker(self.scene)
        self.board: SceneBoard | None = None  # the coach's, which is shown instead of the table
        self.scene.invitation = next(iter(session.preferences.invitation or ()), "")
        self.scene.web_address = session.preferences.web_address
        self.bell = session.preferences.bell
        self.lesson_read = trio.Event()
        self.unread_lessons: deque[str] = deque()  # outside a guided game, which waits for each
        self.lines_said = 0
        self.said: deque[Said] = deque(maxlen=60)
        self.came_from: Join | None = None  # to go back to, if a move to another table fails
        self.now = trio.lowlevel.current_clock().current_time  # it works on Textual's side too
        self._guard_until = -math.inf
        self._review_wanted = trio.Event()
        self._reviewing = trio.CancelScope()

    @property
    def shown(self) -> Scene:
        return self.board.scene if self.board else self.scene

    @property
    def guarded(self) -> bool:
        return self.now() < self._guard_until

    def guard(self) -> None:
        if self.session.playback.pace and not self.session.preferences.at_gateway:
            self._guard_until = self.now() + GUARD_SECONDS

    @property
    def others(self) -> list[str]:
        """Whom the owner could kick or mute."""
        table = self.state.table
        assert table
        seated = [player.name for player in table.players if not player.level]
        speakers = [line.name for line in self.said]  # watchers are known only by their chat
        names = dict.fromkeys([*seated, *table.queue, *table.muted, *speakers])
        return [name for name in names if name != self.state.name]

    async def run(self) -> None:
        """Until the games are over. Raises `ClientError`."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._give_reviews)
            while not self.session.finished:
                await self._follow(await self.session.next())
                self.refresh()
            nursery.cancel_scope.cancel()

    def open_review(self) -> None:
        if self.session.can_review:
            self._review_wanted.set()
        else:
            self.say(tr(NOTHING_TO_REVIEW))

    async def _give_reviews(self) -> None:
        while True:
            await self._review_wanted.wait()
            self._reviewing, remember = trio.CancelScope(), bool(self.session.preferences.records)
            if self.session.can_review and (game := self.state.game):
                with self._reviewing, self._coaching(Aids.ALL) as board:
                    await show_review(board, game, remember=remember)
            self._review_wanted = trio.Event()

    @contextmanager
    def _coaching(self, aids: Aids) -> Iterator[SceneBoard]:
        pace = self.session.playback.pace
        self.board = SceneBoard(self.display.redraw, pace, self.session.searcher, aids)
        self.guard()
        try:
            with suppress(Stop):
                yield self.board
        except SearchFailed as failure:
            self.say(str(failure))
        finally:
            self.board = None
            self.guard()
            self.refresh()

    def refresh(self) -> None:
        scene, state, preferences = self.scene, self.state, self.session.preferences
        scene.aids = self.session.aids
        scene.table, scene.game, scene.verdict = state.table, state.game, state.verdict
        offline = self.session.offline
        scene.banner = tr("{reason} Reconnecting...", reason=offline.reason) if offline else ""
        if not offline and state.table and dozes(state.table):
            scene.banner = dozing_text(touch=preferences.at_gateway)
        if scene.prompt is None:
            offered = choices.buttons(self.session)
            # The selection follows its button; if that has gone, it is back on the safe first one.
            chosen = scene.chosen
            if offered and not scene.choices:
                self.guard()
            scene.choices = offered
            scene.select(chosen)
        playing = scene.running is not None and not scene.call
        scene.keys = choices.keys(self.session, deciding=scene.prompt is not None, playing=playing)
        self.display.redraw()

    def say(self, text: str) -> None:
        self.scene.log.append(LogLine(text, Tone.NOTICE))

    def close_prompt(self) -> None:
        scene = self.scene
        if scene.prompt:
            self.picker.close()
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
                if news.deals and self.state.game and self.state.game.seat is not None:
                    self._reviewing.cancel()
                if news.names_trumps and self.session.drill and self.state.game:
                    with self._coaching(Aids.NONE) as board:
                        await drill(board, self.state.game, self.say)
            case Decision():
                self._decision(news)
            case Said(name, text):
                scene.chat.append(LogLine(f"<{name}> {text}", Tone.TALK))
                self.said.append(news)
                self.lines_said += 1
                scene.chat_times.append(self.now())
            case Tables() | Standings():
                self.display.show_list(news)
            case Notice(text, error):
                self.say(text)
                if error and error.code == Code.TIMEOUT:
                    self.close_prompt()
                if error and error.re == "join" and self.came_from:
                    back, self.came_from = self.came_from, None
                    await self.session.client.send(back)

    def _table(self, table: TableInfo) -> None:
        # The seats show who is ready, and a small screen has one line for news.
        before, lines = self.session.table_news(readiness=False)
        if self.scene.table and name_to_join(self.scene.table) != name_to_join(table):
            self.scene.log.clear()
            self.scene.chat.clear()
            self.said.clear()
        self.scene.log.extend(LogLine(line, Tone.TALK) for line in lines)
        if before is None:
            self.came_from = None
        if not table.playing:
            seconds = table.wait_ends_in if table.starts_in is None else table.starts_in
            self.scene.deadline = (
                None if seconds is None else self.session.playback.arrived_at + seconds
            )
        if (
            before
            and before.playing
            and table.match_loser is not None
            and not self.session.finished
        ):
            self.display.show_final_standings()

    def _happened(self, news: Happened) -> None:
        scene, game = self.scene, self.state.game
        self.close_prompt()
        if game is None:
            return
        scene.waiting = news.waiting if news.waiting in range(len(game.names)) else None
        scene.deadline, scene.flight = news.deadline, None
        scene.latest = [] if news.replay else news.events
        for event in news.events:
            tone = Tone.NOTICE if isinstance(event, Trump | Ended) else Tone.PLAIN
            scene.log.append(LogLine(narrate(event, game, scene.style), tone))
            if isinstance(event, Ended) and game.out:
                scene.log.append(LogLine(order_out(game)))
        if news.events and not news.replay:
            scene.flight = self._flight(news.events[0], game.gave_own)

    @property
    def flight_seconds(self) -> float:
        playback = self.session.playback
        seconds = min(playback.pace * _FLIGHT_SHARE, _LONGEST_FLIGHT_SECONDS)
        return 0 if playback.skipping else seconds

    def _flight(self, event: Event, gave_own: bool) -> Flight | None:
        if not (seconds := self.flight_seconds):
            return None
        match event:
            case Drew(card=card):
                return Flight(card, "talon", "drawn", self.now(), seconds / 2)
            case Kept(seat, card):
                return Flight(card, "drawn", seat, self.now(), seconds)
            case Gave(seat, to, card):
                return Flight(card, seat if gave_own else "drawn", to, self.now(), seconds)
        return None

    def _decision(self, decision: Decision) -> None:
        scene, prompt = self.scene, decision.prompt
        scene.game, scene.lesson = self.state.game, decision.lesson or ""
        scene.deadline = decision.deadline
        self.picker.open(prompt)
        self.guard()
        if self.bell:
            self.display.ring()

    async def _teach(self, lesson: str) -> None:
        if not self.session.preferences.learning:
            self.unread_lessons.append(lesson)
            return
        self.scene.lesson, self.scene.call = lesson, tr("Enter: go on")
        self.lesson_read = trio.Event()
        self.guard()
        self.refresh()
        await self.lesson_read.wait()
        self.scene.lesson = self.scene.call = ""
