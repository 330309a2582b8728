"""A person's time at a host, whichever client shows it.

A session paces the host's messages, folds them into the state, makes the forced moves, and has the
games saved. What is left for the model is to follow each piece of news and to send requests.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeAlias

import trio

from nlk_client.connection.client import Client, Reconnecting
from nlk_client.errors import ClientError, garbled
from nlk_client.i18n import Phrase, Translator, later
from nlk_client.session.alarms import Alarm
from nlk_client.session.config import Preferences, Reach, SessionConfig
from nlk_client.session.playback import CLOCK_SHARE, Playback
from nlk_client.session.questions import Questions
from nlk_client.session.recorder import Recorder
from nlk_client.session.searcher import Searcher
from nlk_client.state.chat import HeardChat
from nlk_client.state.client import ClientState
from nlk_client.state.game import GameState
from nlk_client.text.host_errors import advice_on_host
from nlk_net.game.events import Beat, Dealt, Ended, Event, Kept, Trump
from nlk_net.game.referee import is_new_move
from nlk_net.protocol import replies, requests
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import (
    DeviceCode,
    Devices,
    Error,
    Events,
    Games,
    KeptProgress,
    KeyReplaced,
    Left,
    Pong,
    Prompt,
    Reply,
    Said,
    SignInRequests,
    Standings,
    TableInfo,
    Tables,
    Welcome,
)

_PATIENCE_AMONG_BOTS = 3  # A forced move waits this many times as long where it holds up no person.


@dataclass(frozen=True)
class Arrival:
    """The first `table` message of a table that the player has come to."""

    table: TableInfo
    resumed: bool  # The host has put them back where they were.


@dataclass(frozen=True)
class Happened:
    """Events that the state has applied, without those that need not be told."""

    events: list[Event]
    replay: bool
    waiting: int | None
    deadline: float | None  # The deadline is on trio's clock.
    stood_in: int | None  # From this event on, a replay's moves of our seat were a bot's.

    @property
    def names_trumps(self) -> bool:
        return not self.replay and any(isinstance(event, Trump) for event in self.events)

    @property
    def deals(self) -> bool:
        return any(isinstance(event, Dealt) for event in self.events)


@dataclass(frozen=True)
class ReachChanged:
    """The session's `reach` is no longer what it was."""

    before: Reach


@dataclass(frozen=True)
class Decision:
    """A prompt that is put to the player."""

    prompt: Prompt
    deadline: float | None
    forced_after: float | None = None  # Its only move is to be made after this many seconds.


# These are about no game, so they do not wait behind its moves.
Unpaced: TypeAlias = (
    Tables
    | Standings
    | Devices
    | DeviceCode
    | Games
    | KeptProgress
    | SignInRequests
    | KeyReplaced
    | ReachChanged
)
# A `Phrase` is something that the session itself has to say.
News: TypeAlias = (
    Welcome
    | Arrival
    | Left
    | TableInfo
    | Happened
    | Decision
    | Said
    | Unpaced
    | Pong
    | Error
    | Phrase
)


class Session:
    """One person's stay at a host, as a stream of paced news. `open_session` makes one."""

    def __init__(
        self,
        client: Client,
        preferences: Preferences,
        config: SessionConfig,
        searcher: Searcher,
        translator: Translator,
        alarm: Alarm | None = None,
    ) -> None:
        self.client = client
        self.preferences = preferences
        self.config = config
        self.reach = config.reach
        self.searcher = searcher
        self.translator = translator
        self.state = ClientState(watching=preferences.join.watch)
        self.playback: Playback[Phrase | Said | Unpaced] = Playback(preferences.pace, alarm)
        self.offline: Reconnecting | None = None
        self.questions = Questions()
        self.recorder: Recorder | None = None
        if config.records:
            self.recorder = Recorder(
                config.records, preferences.name, self.playback.put_first, alone=config.alone
            )
        # A forced move has had to be made for the player, so the rest of their turn does not wait.
        self.hurries_turn = False
        self._arriving = True
        self._resumed = False
        self._advised_on_host = False
        self._heard_chat = HeardChat()
        self._latest_table: TableInfo | None = None  # It is ahead of the state, which is paced.

    @property
    def finished(self) -> bool:
        """Return whether the games that were asked for are over, and the table has counted them."""
        table, games_over = self.state.table, self.state.games_over
        if table is None or table.playing or games_over == 0:
            return False
        if self.config.one_match and table.match_loser is not None:
            return True
        return games_over == self.preferences.games

    async def next(self) -> News:
        """Wait for the next piece of news that is due. Raises `ClientError`."""
        while True:
            if self.config.throttle:
                await self.config.throttle()
            news = await self._handle(await self.playback.next())
            if news is not None:
                return news

    async def send(self, *asked: requests.Request) -> None:
        """Send what the player has asked for."""
        if any(isinstance(request, requests.Move) for request in asked):
            self.playback.end_pause()
        await self.client.send(*asked)

    def set_reach(self, reach: Reach) -> None:
        if reach != self.reach:
            self.playback.put_first(ReachChanged(self.reach))
            self.reach = reach

    def deadline_in(self, seconds: int | None) -> float | None:
        """Return when a wait ends that began as the latest news came from the host."""
        return None if seconds is None else self.playback.arrived_at + seconds

    async def receive_all(self) -> None:
        """Hand each of the host's messages to the playback, as soon as that has room for it."""
        try:
            while True:
                if self.config.throttle:
                    await self.config.throttle()
                reply = await self.client.receive()
                if self.recorder and not isinstance(reply, Reconnecting):
                    self.recorder.see(reply, watching=self.client.join.watch)
                await self._receive(reply)
                if self.playback.is_full:
                    # A watcher who came for a number of games must see each of them.
                    if self.state.watching and self.preferences.games is None:
                        self.playback.drop_past_games()
                    await self.playback.wait_for_room()
        except ClientError as error:
            self.playback.fail(error)
        finally:
            if self.recorder:
                self.recorder.save_so_far()

    async def _receive(self, reply: Reply | Reconnecting) -> None:
        if isinstance(reply, Reconnecting | Welcome):
            self.questions.give_up()
        elif self.questions.take(reply):
            return
        match reply:
            case Reconnecting(reason):
                self.offline = reply
                self.playback.put_first(later("{reason} Reconnecting...", reason=reason))
                if self.reach.key and self.reach.address and not self.config.hosting:
                    advice = later("If you are sent a new link, quit and join with that one.")
                    self.playback.put_first(advice)
            case Said():
                self._heard_chat.add(reply)
                self.playback.put_first(reply)
            case replies.RecentChat():
                # These wait their turn, so that they come after the news of the return.
                for said in self._heard_chat.catch_up(reply):
                    self.playback.put(said)
            case Tables() | Standings() | Devices() | DeviceCode() | KeyReplaced():
                self.playback.put_first(reply)
            case Games() | KeptProgress():
                self.playback.put_first(reply)
            case SignInRequests() if self.config.hosting:
                self.playback.put_first(reply)
            case SignInRequests() | replies.Asked() | replies.StoredGame():
                pass  # No true host sends these to this client now.
            case Welcome():
                self.offline = None
                self.playback.put(reply)
            case TableInfo():
                self.playback.put(reply)
                await self._unready_if_rules_changed(reply)
            case Events([Beat() as beat, _, *_], replay=False):
                # A card that wins a bout gets a moment on the table before it is discarded.
                self.playback.put(Events((beat,)))
                self.playback.put(Events(reply.events[1:], reply.waiting, reply.seconds))
            case _:
                self.playback.put(reply)

    async def _unready_if_rules_changed(self, table: TableInfo) -> None:
        """See that nobody is dealt in under rules that another chose after they got ready."""
        before, self._latest_table = self._latest_table, table
        if before is None or before.table != table.table or before.rules == table.rules:
            return
        if self.state.said_ready and table.changed_by not in (None, self.state.name):
            await self.client.send(self.state.unready())
            self.playback.put(later("The rules have changed, so you are no longer ready."))

    async def _handle(self, reply: Reply | Phrase | ReachChanged) -> News | None:
        match reply:
            case Welcome():
                self._welcomed(reply)
                return reply
            case Left():
                self._forget_table()
            case TableInfo():
                return await self._table(reply)
            case Events():
                return self._happened(reply)
            case Prompt():
                return await self._decision(reply)
            case Error(Code.STALE_TURN) | replies.Challenge() | replies.Listing():
                return None
            case replies.PresentView() | replies.RecentChat() | replies.Asked():
                return None
            case replies.StoredGame():
                return None
        return reply

    def _welcomed(self, welcome: Welcome) -> None:
        wanted, called = self.preferences.name, self.state.name
        reconnected = called != ""
        self.state.welcomed(welcome)
        self._resumed = welcome.table is not None
        if reconnected and self._resumed:
            self.playback.put_first(later("Reconnected."))
        elif reconnected:
            self.playback.put_first(later("Reconnected, and joining the table afresh."))
            self._forget_table()
        if welcome.name not in (called, wanted):
            taken = later(
                "The name {old} is taken, so you are {new}.", old=wanted, new=welcome.name
            )
            self.playback.put_first(taken)
        if not self._advised_on_host and (advice := advice_on_host(welcome)):
            self._advised_on_host = True
            self.playback.put_first(advice)

    def _forget_table(self) -> None:
        self._arriving, self._resumed = True, False
        self.state.forget_table()

    async def _table(self, table: TableInfo) -> News | None:
        state, config = self.state, self.config
        if self._arriving:
            # Only now is it certain which `join` was granted.
            state.watching = self.client.join.watch
        state.see_table(table)
        before_first_game = not (table.playing or state.said_ready or state.game)
        if before_first_game and config.deal_at_once:
            await self.client.send(state.ready())
        if ready := state.ready_again():
            await self.client.send(ready)
        if self._arriving:
            self._arriving = False
            return Arrival(table, self._resumed)
        return table

    def _happened(self, message: Events) -> Happened:
        events = []
        for event, game in self.state.see_events(message):
            if not message.replay or self._is_told_in_replay(event, game):
                events.append(event)
            if isinstance(event, Kept):
                self.hurries_turn = False
            if isinstance(event, Ended):
                self.playback.skipping = False
        deadline = None if self.playback.behind else self.deadline_in(message.seconds)
        return Happened(events, message.replay, message.waiting, deadline, message.stood_in)

    def _is_told_in_replay(self, event: Event, game: GameState) -> bool:
        """Return whether an event of a replay is told to the player.

        A player who returns to their running game is told all of it that they have not seen. A game
        of others that they come upon, or one that is over, is only shown as it stands.
        """
        table = self.state.table
        returns = game.seat is not None and table is not None and table.playing
        return returns or self.state.followed or isinstance(event, Ended)

    async def _decision(self, prompt: Prompt) -> News | None:
        self.state.check_prompt(prompt)
        # A newer host's house rule may add moves, which a person has no way to choose.
        prompt.legal = tuple(move for move in prompt.legal if not is_new_move(move))
        if not prompt.legal:
            raise garbled("it offered only moves that this version does not know")
        if self.playback.behind:
            return None  # Its time has run out, or it comes again after a replay.
        deadline = self.deadline_in(prompt.seconds)
        is_forced = len(prompt.legal) == 1
        forced_after = self._wait_for_forced_move(prompt) if is_forced else None
        if forced_after or not is_forced:
            self.playback.skipping = False
            return Decision(prompt, deadline, forced_after)
        await self.client.send(requests.Move(prompt.turn, prompt.legal[0]))
        return later("You have no card that beats it.") if prompt.legal == ("take",) else None

    def _wait_for_forced_move(self, prompt: Prompt) -> float:
        """Return how long the player gets to make the prompt's only move, which may be no time."""
        if prompt.view.phase != 1 or self.playback.pace == 0 or self.hurries_turn:
            return 0
        assert self.state.table
        seconds = self.config.forced_move_seconds
        if sum(not player.bot for player in self.state.table.players) == 1:
            seconds *= _PATIENCE_AMONG_BOTS
        return seconds if prompt.seconds is None else min(seconds, prompt.seconds * CLOCK_SHARE)


@asynccontextmanager
async def open_session(
    client: Client,
    preferences: Preferences,
    config: SessionConfig,
    searcher: Searcher,
    translator: Translator,
    alarm: Alarm | None = None,
) -> AsyncIterator[Session]:
    """Run a session during the block, which speaks the translator's language in all its tasks.

    The moves are paced by `alarm`, or else by an exact one.
    """
    with translator.in_use():
        async with trio.open_nursery() as nursery:
            session = Session(client, preferences, config, searcher, translator, alarm)
            nursery.start_soon(session.receive_all)
            yield session
            nursery.cancel_scope.cancel()
