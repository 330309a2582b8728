"""Playing a bot over the network, and telling how it fares."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import trio

from nlk_client.connection.client import Client, Reconnecting
from nlk_client.errors import garbled
from nlk_client.folders import positions_folder
from nlk_client.saved_games import save
from nlk_client.state.client import ClientState, Verdict, empty_seats
from nlk_client.text.narration import result, shuffle_report
from nlk_client.text.style import Style
from nlk_net.bots import Turn, normal
from nlk_net.bots.failure import BotFailure
from nlk_net.bots.instance import Bot, BotInstance, seed_modules
from nlk_net.game.shuffle import digest
from nlk_net.io.positions import failure_report
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Error, Events, Prompt, TableInfo, Welcome
from nlk_net.protocol.requests import Move


class Score(NamedTuple):
    games: int
    losses: int


class Report:
    """With no `show` it only keeps the score."""

    def __init__(
        self,
        show: Callable[[str], object] | None = None,
        encoding: str = "utf-8",
        folder: Path | None = None,
    ) -> None:
        self._folder = folder  # for the games
        self._failures: set[tuple[str, str]] = set()
        self.score = Score(0, 0)
        self._write = show
        self._style = Style(encoding)

    def joined(self, state: ClientState) -> None:
        assert state.table
        self._show(f"Joined table {state.table.table} as {state.name}.")
        if state.table.ladder:
            return
        if missing := empty_seats(state.table):
            self._show(f"Waiting for {missing} more.")
        if state.table.seat is None:
            self._show("Waiting for a seat.")

    def lost_link(self, reason: str) -> None:
        self._show(f"{reason} Reconnecting...")

    def failed(self, failure: BotFailure) -> None:
        """In full, the first time for each place in the code."""
        kind = failure.reason, failure.details.rpartition("\n")[0]
        text = "" if kind in self._failures else failure_report(failure, positions_folder()) + "\n"
        self._failures.add(kind)
        for line in f"{text}{failure.source} {failure.reason}, so `normal` makes that move.".split(
            "\n"
        ):
            self._show(line)

    def timed_out(self) -> None:
        self._show("The time for a move ran out, so the host has moved instead.")

    def ended(self, state: ClientState) -> None:
        game, verdict = state.game, state.verdict
        assert game is not None
        assert game.ended is not None
        games, losses = self.score.games + 1, self.score.losses + (game.ended.loser == game.seat)
        self.score = Score(games, losses)
        self._show(f"Game {games}: {result(game, self._style)} Lost {losses} of {games}.")
        if verdict and verdict is not Verdict.FAIR:
            self._show(shuffle_report(verdict))
        try:
            if self._folder and state.table:
                save(
                    self._folder,
                    game.events,
                    state.table.table,
                    game.options,
                    game.seat,
                    game.levels,
                )
        except OSError as error:
            self._show(f"This game could not be saved: {error.strerror}.")

    def _show(self, line: str) -> None:
        if self._write:
            self._write(self._style.text(line))


class BotRunner:
    """One task receives and sends the heartbeat, while another waits for the bot's thread."""

    def __init__(
        self,
        client: Client,
        bot: Bot,
        report: Report,
        seed: str | None = None,
        *,
        keep_going: bool = False,
    ) -> None:
        self._keep_going = keep_going  # after a failure, `normal` makes that move
        self.failure: BotFailure | None = None
        self._client = client
        self._bot = bot
        self._report = report
        self._seed = secrets.token_hex(8) if seed is None else seed
        self._seeds_modules = seed is not None and bot.use_imports is not None
        self._state = ClientState()
        self._instance: tuple[str, BotInstance] | None = None  # with its game's id
        self._waiting: tuple[int, BotInstance, Turn] | None = None  # the latest prompt, unanswered
        self._thinking: tuple[int, BotInstance, Turn] | None = None
        self._prompted = trio.lowlevel.ParkingLot()

    async def play(self, games: int | None) -> None:
        """Play `games` games or for ever, or until there is a `failure`."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._think, nursery.cancel_scope)
            await self._listen(games)
            nursery.cancel_scope.cancel()

    async def _listen(self, games: int | None) -> None:
        state, report, just_welcomed = self._state, self._report, False
        while state.games_over != games:
            match await self._client.receive():
                case Reconnecting(reason):
                    report.lost_link(reason)
                case Welcome() as welcome:
                    state.welcomed(welcome)
                    just_welcomed = True
                case TableInfo() as table:
                    state.see_table(table)
                    if just_welcomed:
                        report.joined(state)
                        just_welcomed = False
                    in_game = table.playing and table.seat is not None
                    if not (in_game or state.said_ready):
                        await self._client.send(state.ready())
                case Events() as message:
                    self._waiting, before = None, state.games_over
                    for _ in state.see_events(message):
                        if state.games_over > before:
                            report.ended(state)
                case Prompt() as prompt:
                    await self._take(prompt)
                case Error(Code.TIMEOUT):
                    self._waiting = None
                    report.timed_out()

    async def _take(self, prompt: Prompt) -> None:
        game = self._state.game
        if game is None or not prompt.legal:
            raise garbled("its prompt does not fit the game")
        if self._instance is None or self._instance[0] != game.dealt.game:
            seed = f"{self._seed}:{self._state.games_over}"
            if self._seeds_modules:
                seed_modules(digest(ascii(seed)))
            self._instance = game.dealt.game, BotInstance(self._bot, seed)
        _, instance = self._instance
        turn = game.turn(prompt, instance.random)
        if self._bot.quick:
            await self._client.send(Move(prompt.turn, instance.choose(turn)))
        elif (prompt.turn, instance, turn) != self._thinking:  # a reconnection repeats the prompt
            self._waiting = prompt.turn, instance, turn
            self._prompted.unpark()

    async def _think(self, scope: trio.CancelScope) -> None:
        while True:
            self._thinking, self._waiting = self._waiting, None
            if self._thinking is None:
                await self._prompted.park()
                continue
            number, instance, turn = self._thinking
            try:
                move = await trio.to_thread.run_sync(instance.choose, turn, abandon_on_cancel=True)
            except BotFailure as failure:
                if not self._keep_going:
                    self.failure = failure
                    scope.cancel()
                    return
                self._report.failed(failure)
                move = normal(turn)
            # Even a late move is sent: it tells the host to stop playing for us.
            await self._client.send(Move(number, move))
