"""A person's time at a host, whichever client shows it.

It paces the host's messages, folds them into the state, makes the forced moves, and saves finished
games. What is left for a client is to show each piece of news and to answer decisions.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import trio

from nlk_client.connection.client import Client, Reconnecting
from nlk_client.errors import ClientError, garbled
from nlk_client.i18n import Translator, tr
from nlk_client.saved_games import save
from nlk_client.session.playback import Playback
from nlk_client.session.searcher import Searcher
from nlk_client.state.client import ClientState
from nlk_client.state.game import Aids
from nlk_client.text import tables
from nlk_client.text.host_errors import HOST_TOO_OLD, error_text
from nlk_client.text.rules import Lessons, house_rules
from nlk_net.game import Move
from nlk_net.game.events import Beat, Dealt, Ended, Event, Trump
from nlk_net.protocol import replies, requests
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Error, Events, Prompt, Reply, Said, TableInfo, Tables, Welcome
from nlk_net.protocol.requests import Join


@dataclass(frozen=True, kw_only=True)
class Preferences:
    """What the player asked for."""

    name: str
    join: Join = field(default_factory=Join)
    games: int | None = None
    pace: float = 0
    bell: bool = False
    aids: Aids = Aids.NONE
    drill: bool = False
    learning: bool = False
    at_gateway: bool = False  # so there may be no keyboard
    level: str = "normal"  # of the bots that the player adds
    deal_at_once: bool = False
    one_match: bool = False  # leave when a match is over
    invitation: tuple[str, ...] | None = None  # for friends, if the host runs in this process
    web_address: str = ""  # of the page that friends can open
    alone: bool = False  # on the built-in host, so there is nobody to talk to and no other table
    records: Path | None = None  # where finished games are saved


@dataclass(frozen=True)
class Happened:
    """The state has applied these. `events` leaves out what need not be told."""

    events: list[Event]
    replay: bool
    waiting: int | None
    deadline: float | None  # on trio's clock
    lessons: list[str]

    @property
    def names_trumps(self) -> bool:
        return not self.replay and any(isinstance(event, Trump) for event in self.events)

    @property
    def deals(self) -> bool:
        return any(isinstance(event, Dealt) for event in self.events)


@dataclass(frozen=True)
class Decision:
    prompt: Prompt
    deadline: float | None
    lesson: str | None


@dataclass(frozen=True)
class Notice:
    text: str
    error: Error | None = None


News: TypeAlias = (
    Happened
    | Decision
    | Notice
    | TableInfo
    | Said
    | Tables
    | replies.Pong
    | Welcome
    | replies.Standings
)


class Session:
    """Made by `open_session`."""

    def __init__(
        self, client: Client, preferences: Preferences, searcher: Searcher, translator: Translator
    ) -> None:
        self.translator = translator
        self.client = client
        self.searcher = searcher
        self.preferences = preferences
        self.state = ClientState(watching=preferences.join.watch)
        self.playback: Playback[News] = Playback(preferences.pace)
        self.offline: Reconnecting | None = None
        self.timed_out = False
        self.unsaved = ""  # why the last game was not saved
        self.lessons = Lessons() if preferences.learning else None
        self.aids, self.drill = preferences.aids, preferences.drill
        self._told: TableInfo | None = None
        self._resumed = False
        self._first_table = True
        self._latest: TableInfo | None = None  # ahead of the state, which is paced

    @property
    def finished(self) -> bool:
        """Only once the table has told the standings after the last game."""
        state, preferences = self.state, self.preferences
        if not (state.table and state.games_over) or state.table.playing:
            return False
        match_over = preferences.one_match and state.table.match_loser is not None
        return match_over or state.games_over == preferences.games

    @property
    def has_hints(self) -> bool:
        return not (self.state.table and self.state.table.no_hints)

    @property
    def can_review(self) -> bool:
        game = self.state.game
        return bool(game and game.ended and game.seat is not None and not self.preferences.learning)

    def switch_drill(self) -> str:
        """Returns what to tell the player."""
        self.drill = not self.drill
        return tr("The memory drill is on.") if self.drill else tr("The memory drill is off.")

    def switch_aids(self) -> str:
        """To the next level. Returns what to tell the player."""
        self.aids, text = {
            Aids.NONE: (Aids.TRUMPS, tr("The others' trumps and aces are shown.")),
            Aids.TRUMPS: (Aids.ALL, tr("All cards are shown.")),
            Aids.ALL: (Aids.NONE, tr("The others' cards are hidden.")),
        }[self.aids]
        return text

    async def next(self) -> News:
        """Raises `ClientError`."""
        while (news := await self._handle(await self.playback.next())) is None:
            pass
        return news

    async def answer(self, prompt: Prompt, move: Move) -> None:
        await self.client.send(requests.Move(prompt.turn, move))

    async def request(self, *asked: requests.Request) -> None:
        table = self.state.table
        # A host without owners has no matches either, and would ignore the field.
        no_matches = table and table.seat is not None and table.owner is None
        if no_matches and any(isinstance(r, requests.Configure) and r.match for r in asked):
            self.playback.put_first(Notice(tr(HOST_TOO_OLD)))
        if any(isinstance(request, requests.Move) for request in asked):
            self.playback.end_pause()
        await self.client.send(*asked)

    async def show_presence(self) -> bool:
        """The player has touched a key. Returns whether a bot might have been playing for them."""
        was_away, self.timed_out = self.timed_out, False
        if was_away:
            if self.playback.behind:
                self.playback.skip()
            await self.client.send(requests.Back())
        return was_away

    def table_news(self, *, readiness: bool = True) -> tuple[TableInfo | None, list[str]]:
        """The table as it was last told, and what to tell now."""
        told, table = self._told, self.state.table
        assert table
        self._told = table
        if told is None:
            return None, self._introduction(table)
        lines = tables.news(
            told, table, self.state.name, readiness=readiness, touch=self.preferences.at_gateway
        )
        if table.rules != told.rules:
            lines += house_rules(self.state.rules) or [tr("The rules are now the standard ones.")]
        return told, lines

    async def receive_all(self) -> None:
        reply = None
        try:
            while True:
                before, reply = reply, await self.client.receive()
                if isinstance(reply, Error) and reply.re == "get_standings" and reply == before:
                    continue  # one command asks for two lists
                if isinstance(reply, Reconnecting):
                    self.offline = reply
                    text = tr("{reason} Reconnecting...", reason=reply.reason)
                    self.playback.put_first(Notice(text))
                elif isinstance(reply, Said | Tables | replies.Standings):
                    self.playback.put_first(reply)  # these do not wait behind the moves
                else:
                    if isinstance(reply, Welcome):
                        self.offline = None
                    for step in _steps(reply):
                        self.playback.put(step)
                    if isinstance(reply, TableInfo):
                        await self._guard_readiness(reply)
        except ClientError as error:
            self.playback.fail(error)

    async def _guard_readiness(self, table: TableInfo) -> None:
        """Nobody is dealt in under rules that somebody else chose after they got ready."""
        before, self._latest = self._latest, table
        new_rules = before and before.table == table.table and before.rules != table.rules
        if new_rules and table.changed_by not in (None, self.state.name) and self.state.said_ready:
            await self.client.send(self.state.unready())
            text = tr("The rules have changed, so you are no longer ready.")
            self.playback.put(Notice(text))

    async def _handle(self, reply: Reply | News) -> News | None:
        match reply:
            case Welcome():
                self._welcome(reply)
            case replies.Left():
                self._forget_table()
                return None
            case TableInfo():
                if self._told is None:  # only now is it certain which `join` was granted
                    self.state.watching = self.client.join.watch
                self.state.see_table(reply)
                at_once = self.preferences.learning or self.preferences.deal_at_once
                if at_once and not (reply.playing or self.state.said_ready or self.state.game):
                    await self.client.send(self.state.ready())
                if self.preferences.learning and not (
                    reply.playing or self.finished
                ):  # it needs no lobby
                    return None
                if ready := self.state.ready_again():
                    await self.client.send(ready)
            case Events():
                return self._happened(reply)
            case Prompt():
                return await self._decision(reply)
            case Error(Code.STALE_TURN) | replies.Challenge() | replies.Listing():
                return None
            case Error(code):
                self.timed_out |= code == Code.TIMEOUT
                return Notice(error_text(reply), reply)
        return reply

    def _welcome(self, welcome: Welcome) -> None:
        wanted, called, again = self.preferences.name, self.state.name, bool(self.state.name)
        self.state.welcomed(welcome)
        self._resumed = welcome.table is not None
        if again and self._resumed:
            self.playback.put_first(Notice(tr("Reconnected.")))
        elif again:
            self.playback.put_first(Notice(tr("Reconnected, and joining the table afresh.")))
            self._forget_table()
        if welcome.name not in (called, wanted):
            text = tr("The name {old} is taken, so you are {new}.", old=wanted, new=welcome.name)
            self.playback.put_first(Notice(text))

    def _forget_table(self) -> None:
        self._told, self._resumed = None, False
        self.state.forget_table()

    def _introduction(self, table: TableInfo) -> list[str]:
        if self.preferences.learning:
            return []
        join, first, self._first_table = self.client.join, self._first_table, False
        lines = house_rules(self.state.rules)
        other_rules = any(table.rules.get(k) != v for k, v in (join.rules or {}).items())
        if self._resumed:
            lines.append(tr("You are back where you were."))
        elif other_rules or join.players not in (None, table.size):
            if first:
                lines.append(
                    tr("This table already existed, so --players and --rule did not apply.")
                )
            else:
                lines.append(tr("This table already existed, so it keeps its size and rules."))
        elif first and join.match not in (None, table.match):
            lines.append(tr("This table keeps its own settings, so --match did not apply."))
        lines += tables.arrival(table, watching=join.watch)
        if first and self.preferences.invitation is not None:
            lines += tables.invitation(self.preferences.invitation)
        if first and (page := self.preferences.web_address):
            lines += [tr("With a phone or a browser:"), f"    {page}"]
        return lines

    def _happened(self, message: Events) -> Happened:
        state, events, lessons = self.state, [], []
        for event, game in state.see_events(message):
            # A game that we come upon is shown as it stands, not told from its start.
            if state.followed or not message.replay or isinstance(event, Ended):
                events.append(event)
            if self.lessons and (lesson := self.lessons.after(event, game)):
                lessons.append(lesson)
            if isinstance(event, Ended):
                self.playback.skipping = False
                self._save()
        deadline = None if self.playback.behind else self._deadline(message.seconds)
        return Happened(events, message.replay, message.waiting, deadline, lessons)

    async def _decision(self, prompt: Prompt) -> News | None:
        if not (self.state.game and self.state.game.allows(prompt)):
            raise garbled("it offered impossible moves")
        if self.playback.behind:  # its time ran out, or it comes again after a replay
            return None
        draws = self.preferences.learning and prompt.legal == ("draw",)
        if len(prompt.legal) == 1 and not draws:
            await self.answer(prompt, prompt.legal[0])
            return (
                Notice(tr("You have no card that beats it.")) if prompt.legal == ("take",) else None
            )
        self.playback.skipping = False
        lesson = self.lessons.before(prompt) if self.lessons else None
        return Decision(prompt, self._deadline(prompt.seconds), lesson)

    def _deadline(self, seconds: int | None) -> float | None:
        return None if seconds is None else self.playback.arrived_at + seconds

    def _save(self) -> None:
        folder, game, table = self.preferences.records, self.state.game, self.state.table
        self.unsaved = ""
        if folder and game and table:
            try:
                save(folder, game.events, table.table, game.options, game.seat, game.levels)
            except OSError as error:
                text = tr("This game could not be saved: {reason}", reason=error.strerror)
                self.unsaved = text
                self.playback.put_first(Notice(text))


def _steps(reply: Reply) -> list[Reply]:
    """A card that wins a bout gets a moment on the table before it is discarded."""
    match reply:
        case Events([Beat() as beat, _, *_], replay=False):
            return [Events((beat,)), Events(reply.events[1:], reply.waiting, reply.seconds)]
    return [reply]


@asynccontextmanager
async def open_session(
    client: Client, preferences: Preferences, searcher: Searcher, translator: Translator
) -> AsyncIterator[Session]:
    """The block, and all that it starts, speaks the session's language."""
    with translator.in_use():
        async with trio.open_nursery() as nursery:
            session = Session(client, preferences, searcher, translator)
            nursery.start_soon(session.receive_all)
            yield session
            nursery.cancel_scope.cancel()
