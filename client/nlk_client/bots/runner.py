"""Playing a bot over the network, and reporting how it fares.

A bot may think for longer than a silent connection lasts. So one task keeps receiving, which also
keeps the heartbeat going, and leaves each prompt for a second task, which runs the bot in a thread.
Only the latest prompt is kept: when the game moves on, an unanswered one is dropped.
"""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import trio

from nlk_client.connection.client import Client, Reconnecting
from nlk_client.folders import positions_folder
from nlk_client.saved_games import save
from nlk_client.state.client import ClientState, Verdict, empty_seats
from nlk_client.text.host_errors import advice_on_host
from nlk_client.text.narration import result, shuffle_report
from nlk_client.text.style import Style
from nlk_net.bots import Turn, normal
from nlk_net.bots.failure import BotFailure
from nlk_net.bots.instance import Bot, BotInstance
from nlk_net.game.shuffle import digest
from nlk_net.io.positions import failure_report
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Error, Events, Prompt, TableInfo, Welcome
from nlk_net.protocol.requests import Move


class Score(NamedTuple):
    games: int
    losses: int


class Report:
    """A report keeps a bot's score, passes lines about its games to `show`, and saves the games.

    They are saved in `folder`. Lines about a lost and a regained host go to `warn` instead, if it
    is given.
    """

    def __init__(
        self,
        show: Callable[[str], object] | None = None,
        encoding: str = "utf-8",
        folder: Path | None = None,
        warn: Callable[[str], object] | None = None,
    ) -> None:
        self.score = Score(0, 0)
        self._advised_on_host = False
        self._write = show
        self._warn = warn or self._show
        self._link_is_lost = False
        self._style = Style(encoding)
        self._folder = folder
        self._failures_seen: set[tuple[str, str]] = set()

    def joined(self, state: ClientState) -> None:
        assert state.table
        self._show(f"Joined table {state.table.table} as {state.name}.")
        if state.table.ladder:
            return
        if missing := empty_seats(state.table):
            self._show(f"Waiting for {missing} more. A host with --bots fills free seats itself.")
        if state.table.seat is None:
            self._show("Waiting for a seat.")

    def welcomed(self, welcome: Welcome) -> None:
        if self._link_is_lost:
            self._link_is_lost = False
            self._warn("Reconnected.")
        if not self._advised_on_host and (advice := advice_on_host(welcome)):
            self._advised_on_host = True
            self._show(str(advice))

    def is_guest(self, notice: str) -> None:
        self._show(notice)

    def lost_link(self, reason: str) -> None:
        self._link_is_lost = True
        self._warn(self._style.text(f"{reason} Reconnecting..."))

    def failed(self, failure: BotFailure) -> None:
        """Report a failure, in full only the first time for each place in the bot's code."""
        # The last line of a traceback is the error's message, which may differ each time.
        place_in_code = failure.details.rpartition("\n")[0]
        if (failure.reason, place_in_code) not in self._failures_seen:
            self._failures_seen.add((failure.reason, place_in_code))
            for line in failure_report(failure, positions_folder()).split("\n"):
                self._show(line)
        self._show(f"{failure.source} {failure.reason}, so `normal` makes that move.")

    def timed_out(self) -> None:
        self._show("The time for a move ran out, so the host has moved instead.")

    def ended(self, state: ClientState) -> None:
        game = state.game
        assert game is not None
        assert game.ended is not None
        games, losses = self.score
        games += 1
        if game.ended.loser == game.seat:
            losses += 1
        self.score = Score(games, losses)
        self._show(f"Game {games}: {result(game, self._style)} Lost {losses} of {games}.")
        if state.verdict and state.verdict is not Verdict.FAIR:
            self._show(shuffle_report(state.verdict))
        if self._folder and state.table:
            table = state.table.table
            try:
                save(self._folder, game.events, table, game.options, game.seat, game.levels)
            except OSError as error:
                self._show(f"This game could not be saved: {error.strerror}.")

    def _show(self, line: str) -> None:
        if self._write:
            self._write(self._style.text(line))


class _Question(NamedTuple):
    """A prompt as the bot is to answer it."""

    turn_number: int
    instance: BotInstance
    turn: Turn


class BotRunner:
    """A runner plays a bot through a client.

    When the bot fails, `play` ends and leaves the `failure`. With `keep_going`, `normal` makes that
    move instead.
    """

    def __init__(
        self,
        client: Client,
        bot: Bot,
        report: Report,
        seed: str | None = None,
        *,
        keep_going: bool = False,
    ) -> None:
        self.failure: BotFailure | None = None
        self._client = client
        self._bot = bot
        self._report = report
        self._keep_going = keep_going
        self._seed = secrets.token_hex(8) if seed is None else seed
        # Only a bot from a file gets `random` and NumPy seeded. A script's are its own business.
        self._seeds_modules = bot.use_imports is not None
        self._state = ClientState()
        self._instance: BotInstance | None = None
        self._instance_game_id = ""
        self._waiting: _Question | None = None
        self._being_answered: _Question | None = None
        self._prompted = trio.lowlevel.ParkingLot()

    async def play(self, games: int | None) -> None:
        """Play that many games, or for ever if `games` is None."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._answer_questions, nursery.cancel_scope)
            await self._listen(games)
            nursery.cancel_scope.cancel()

    async def _listen(self, games: int | None) -> None:
        state = self._state
        just_welcomed = False
        while state.games_over != games:
            match await self._client.receive():
                case Reconnecting(reason):
                    self._report.lost_link(reason)
                case Welcome() as welcome:
                    state.welcomed(welcome)
                    self._report.welcomed(welcome)
                    just_welcomed = True
                case TableInfo() as table:
                    state.see_table(table)
                    if just_welcomed:
                        self._report.joined(state)
                        if notice := self._client.guest_notice:
                            self._report.is_guest(str(notice))
                        just_welcomed = False
                    in_game = table.playing and table.seat is not None
                    if not (in_game or state.said_ready):
                        await self._client.send(state.ready())
                case Events() as message:
                    self._on_events(message)
                case Prompt() as prompt:
                    await self._on_prompt(prompt)
                case Error(Code.TIMEOUT):
                    self._waiting = None
                    self._report.timed_out()

    def _on_events(self, message: Events) -> None:
        self._waiting = None
        games_before = self._state.games_over
        for _ in self._state.see_events(message):
            if self._state.games_over > games_before:
                self._report.ended(self._state)

    async def _on_prompt(self, prompt: Prompt) -> None:
        game = self._state.check_prompt(prompt)
        instance = self._instance_for(game.dealt.game)
        turn = game.turn(prompt, instance.random)
        if self._bot.quick:
            await self._client.send(Move(prompt.turn, instance.choose(turn)))
            return
        question = _Question(prompt.turn, instance, turn)
        # After a reconnection the host repeats its prompt, which the bot may be working on.
        if question != self._being_answered:
            self._waiting = question
            self._prompted.unpark()

    def _instance_for(self, game_id: str) -> BotInstance:
        """Return the bot's instance for a game. Each game gets a new one."""
        if self._instance is None or self._instance_game_id != game_id:
            seed = f"{self._seed}:{self._state.games_over}"
            module_seed = digest(ascii(seed)) if self._seeds_modules else None
            self._instance = BotInstance(self._bot, seed, module_seed)
            self._instance_game_id = game_id
        return self._instance

    async def _answer_questions(self, play_scope: trio.CancelScope) -> None:
        while True:
            question = self._being_answered = self._waiting
            self._waiting = None
            if question is None:
                await self._prompted.park()
                continue
            try:
                move = await trio.to_thread.run_sync(
                    question.instance.choose, question.turn, abandon_on_cancel=True
                )
            except BotFailure as failure:
                if not self._keep_going:
                    self.failure = failure
                    play_scope.cancel()
                    return
                self._report.failed(failure)
                move = normal(question.turn)
            # Even a late move is sent, because it tells the host to stop playing for us.
            await self._client.send(Move(question.turn_number, move))
