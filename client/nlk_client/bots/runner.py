"""Playing a bot over the network."""

import secrets

import trio

from nlk_client.bots.bot import Bot, BotInstance
from nlk_client.bots.failure import BotFailure
from nlk_client.bots.report import Report
from nlk_client.connection.client import Client, Reconnecting
from nlk_client.errors import garbled
from nlk_client.state.client import ClientState
from nlk_net.bots import Turn
from nlk_net.protocol.errors import Code
from nlk_net.protocol.replies import Error, Events, Prompt, TableInfo, Welcome
from nlk_net.protocol.requests import Move


class BotRunner:
    """One task listens, and so keeps the link alive. The other waits for the bot's thread."""

    def __init__(self, client: Client, bot: Bot, report: Report, seed: str | None = None) -> None:
        self.failure: BotFailure | None = None
        self._client = client
        self._bot = bot
        self._report = report
        self._seed = secrets.token_hex(8) if seed is None else seed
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
            self._instance = game.dealt.game, BotInstance(self._bot, seed)
        _, instance = self._instance
        turn = Turn(
            legal=prompt.legal,
            view=prompt.view,
            random=instance.random,
            rules=game.rules,
            events=tuple(game.events),
        )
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
                self.failure = failure
                scope.cancel()
                return
            # Even a late move is sent: it tells the host to stop playing for us.
            await self._client.send(Move(number, move))
