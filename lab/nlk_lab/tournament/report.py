"""A tournament's results as lines of text and as CSV."""

import csv
import io

from nlk_lab.formatting import align_columns
from nlk_lab.tournament.standings import EntrantStanding, TournamentSummary
from nlk_net.text import counted, harmless

COLUMNS = ("Rating", "95% interval", "Games", "Lost", "Forfeits")
_CSV_COLUMNS = ("name", "rating", "low", "high", "games", "losses", "forfeits", "disqualified")


def heading(summary: TournamentSummary) -> str:
    played = f"{counted(summary.games, 'game')} at tables of {summary.players}"
    text = f"{played}. Seed: {harmless(summary.seed)}"
    return text if summary.complete else f"Stopped early: {text}"


def figures(standing: EntrantStanding) -> list[str]:
    """Return the texts that stand under `COLUMNS`."""
    rating = interval = "-"
    if standing.interval:
        low, high = standing.interval
        rating = f"{standing.rating:.0f}"
        interval = f"{low:.0f} to {high:.0f}"
    games, forfeits = f"{standing.games:,}", f"{standing.forfeits:,}"
    return [rating, interval, games, f"{standing.rate:.1%}", forfeits]


def describe_disqualification(name: str, reason: str) -> str:
    return harmless(f"{name} is disqualified: it {reason}")


def report_lines(summary: TournamentSummary) -> list[str]:
    rows = [["", "Bot", *COLUMNS]]
    disqualifications = []
    for place, standing in enumerate(summary.standings, 1):
        label = "out" if standing.disqualified else str(place)
        rows.append([label, standing.name, *figures(standing)])
        if reason := standing.disqualified:
            disqualifications.append(describe_disqualification(standing.name, reason))
    lines = [heading(summary), "", *align_columns(rows)]
    if disqualifications:
        lines += ["", *disqualifications]
    return lines


def as_csv(summary: TournamentSummary) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_COLUMNS)
    for standing in summary.standings:
        low, high = standing.interval or (None, None)
        writer.writerow(
            [
                _escape_formula(standing.name),
                standing.rating,
                low,
                high,
                standing.games,
                standing.losses,
                standing.forfeits,
                standing.disqualified,
            ]
        )
    # The byte order mark tells Excel that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def _escape_formula(name: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
