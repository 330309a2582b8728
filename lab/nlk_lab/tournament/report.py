"""A tournament's results as JSON, lines and CSV."""

import csv
import io

import msgspec

from nlk_lab.runner.run import ForfeitRecord
from nlk_lab.tables import count, lined_up
from nlk_lab.tournament.standings import Standing
from nlk_net.text import harmless


class Summary(msgspec.Struct):
    standings: list[Standing]
    games: int  # that were played to their end
    complete: bool
    players: int
    seed: str
    rules: dict[str, str | bool]
    forfeit_records: list[ForfeitRecord]

    @property
    def heading(self) -> str:
        played = f"{count(self.games, 'game')} at tables of {self.players}"
        return f"{'' if self.complete else 'Stopped early: '}{played}. Seed: {harmless(self.seed)}"


def figures(standing: Standing) -> list[str]:
    """Under `COLUMNS`."""
    rating = (
        [f"{standing.rating:.0f}", "{:.0f} to {:.0f}".format(*standing.interval)]
        if standing.interval
        else ["-", "-"]
    )
    return [*rating, f"{standing.games:,}", f"{standing.rate:.1%}", f"{standing.forfeits:,}"]


COLUMNS = ("Rating", "95% interval", "Games", "Lost", "Forfeits")


def lines(summary: Summary) -> list[str]:
    rows = [["", "Bot", *COLUMNS]]
    rows += (
        ["out" if each.disqualified else str(place), each.name, *figures(each)]
        for place, each in enumerate(summary.standings, 1)
    )
    out = [
        harmless(f"{s.name} is disqualified: it {s.disqualified}")
        for s in summary.standings
        if s.disqualified
    ]
    return [summary.heading, "", *lined_up(rows), *[""] * bool(out), *out]


def as_csv(summary: Summary) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(
        ["name", "rating", "low", "high", "games", "losses", "forfeits", "disqualified"]
    )
    for each in summary.standings:
        counts, interval = (each.games, each.losses, each.forfeits), each.interval or ("", "")
        writer.writerow(
            [_no_formula(each.name), each.rating, *interval, *counts, each.disqualified]
        )
    return text.getvalue().encode("utf-8-sig", "replace")  # the mark tells Excel that it is UTF-8


def _no_formula(name: str) -> str:
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
