"""Playing a strategy over the network."""

from random import Random
from typing import Protocol

from nlk_client.client import Client, Reconnecting
from nlk_client.state import ClientState
from nlk_net.bots import Strategy, Turn
from nlk_net.protocol.replies import Events, Prompt, TableInfo, Welcome
from nlk_net.protocol.requests import Move


class Report(Protocol):
    def joined(self, state: ClientState) -> None: ...

    def lost_link(self, reason: str) -> None: ...

    def ended(self, state: ClientState) -> None: ...


async def play_bot(client: Client, strategy: Strategy, games: int | None, report: Report) -> None:
    """Play `games` games, or for ever."""
    state, random = ClientState(), Random()
    just_welcomed = False
    while state.games_over != games:
        match await client.receive():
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
                    await client.send(state.ready())
            case Events() as message:
                before = state.games_over
                for _ in state.see_events(message):
                    if state.games_over > before:
                        report.ended(state)
            case Prompt(turn, legal, view):
                move = strategy(Turn(legal=legal, view=view, random=random))
                await client.send(Move(turn, move))
