"""What becomes of a bot: where it sits, and each game's result."""

from collections.abc import Callable
from typing import NamedTuple

from nlk_client.state.client import ClientState, empty_seats
from nlk_client.state.fairness import Verdict
from nlk_client.text.narration import result, shuffle_report
from nlk_client.text.style import Style


class Score(NamedTuple):
    games: int
    losses: int


class Report:
    """With no `show` it only keeps the score."""

    def __init__(
        self, show: Callable[[str], object] | None = None, encoding: str = "utf-8"
    ) -> None:
        self.score = Score(0, 0)
        self._write = show
        self._style = Style(encoding)

    def joined(self, state: ClientState) -> None:
        assert state.table
        self._show(f"Joined table {state.table.table} as {state.name}.")
        if missing := empty_seats(state.table):
            self._show(f"Waiting for {missing} more.")

    def lost_link(self, reason: str) -> None:
        self._show(f"{reason} Reconnecting...")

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

    def _show(self, line: str) -> None:
        if self._write:
            self._write(self._style.text(line))
