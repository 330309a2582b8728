"""Playing a strategy over the network."""

from random import Random
from typing import Protocol

from nlk_client.client import Client
from nlk_client.state import ClientState
from nlk_net.bots import Strategy, Turn
from nlk_net.game.events import Ended
from nlk_net.protocol.replies import Events, Prompt, TableInfo, Welcome
from nlk_net.protocol.requests import Move


class Report(Protocol):
    def joined(self, state: ClientState) -> None: ...

    def ended(self, state: ClientState) -> None: ...


async def play_bot(client: Client, strategy: Strategy, games: int | None, report: Report) -> None:
    """Play `games` games, or for ever."""
    state, random, played = ClientState(), Random(), 0
    just_welcomed = False
    while played != games:
        match await client.receive():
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
            case Events(events):
                for event in events:
                    game = state.see_event(event)
                    if isinstance(event, Ended) and game.seat is not None:
                        played += 1
                        report.ended(state)
            case Prompt(turn, legal, view):
                move = strategy(Turn(legal=legal, view=view, random=random))
                await client.send(Move(turn, move))
