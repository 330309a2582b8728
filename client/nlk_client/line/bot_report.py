"""What `nlk bot` prints: where it sits, and each game's result."""

import click

from nlk_client.fairness import Verdict
from nlk_client.state import ClientState
from nlk_client.words.lobby import empty_seats
from nlk_client.words.narration import result, shuffle_report
from nlk_client.words.style import Style


class BotReport:
    def __init__(self, style: Style) -> None:
        self._style = style
        self._games = 0
        self._losses = 0

    def joined(self, state: ClientState) -> None:
        assert state.table
        self._show(f"Joined table {state.table.table} as {state.name}.")
        if missing := empty_seats(state.table):
            self._show(f"Waiting for {missing} more.")

    def lost_link(self, reason: str) -> None:
        self._show(f"{reason} Reconnecting...")

    def ended(self, state: ClientState) -> None:
        game, verdict = state.game, state.verdict
        assert game is not None
        assert game.ended is not None
        self._games += 1
        self._losses += game.ended.loser == game.seat
        score = f"Lost {self._losses} of {self._games}."
        self._show(f"Game {self._games}: {result(game, self._style)} {score}")
        if verdict and verdict is not Verdict.FAIR:
            self._show(shuffle_report(verdict))

    def _show(self, line: str) -> None:
        click.echo(self._style.text(line))
