"""A tournament's results as lines of text and as CSV."""

import csv
import io
from collections.abc import Mapping

from nlk_lab.formatting import align_columns
from nlk_lab.tournament.entries import Entry, describe_passed_over, file_name_for
from nlk_lab.tournament.standings import EntrantStanding, TournamentSummary
from nlk_net.rating_scale import MEAN_RATING
from nlk_net.text import counted, harmless

TIED = "~"
COLUMNS = ("Rating", "95% interval", "Games", "Lost", "Forfeits")
_CSV_COLUMNS = (
    "name",
    "rating",
    "low",
    "high",
    "games",
    "losses",
    "forfeits",
    "disqualified",
    "place",
    "tied_with_next",
    "feedback_folder",
)


def heading(summary: TournamentSummary) -> str:
    played = f"{counted(summary.games, 'game')} at tables of {summary.players}"
    return played if summary.complete else f"Stopped early: {played}"


def notes(summary: TournamentSummary) -> list[str]:
    """Return the sentences that explain the standings."""
    lines = []
    if summary.anchor:
        lines.append(f"The ratings are anchored on {summary.anchor}, at {MEAN_RATING}.")
    if any(standing.tied_with_next for standing in summary.standings):
        lines.append(
            f"A place with {TIED} cannot be told from the next, at 95%. The same command with more "
            "--games plays on."
        )
    return lines


def place_text(place: int, standing: EntrantStanding) -> str:
    if standing.disqualified:
        return "out"
    return f"{place}{TIED}" if standing.tied_with_next else str(place)


def figures(standing: EntrantStanding) -> list[str]:
    """Return the texts that stand under `COLUMNS`."""
    rating = interval = "-"
    if standing.interval:
        low, high = standing.interval
        rating = f"{standing.rating:.0f}"
        interval = f"{low:.0f} to {high:.0f}"
    games, forfeits = f"{standing.games:,}", f"{standing.forfeits:,}"
    lost = f"{standing.rate:.1%}" if standing.games else "-"
    return [rating, interval, games, lost, forfeits]


def describe_disqualification(name: str, reason: str) -> str:
    return harmless(f"{name} is disqualified: it {reason}")


def report_lines(summary: TournamentSummary) -> list[str]:
    rows = [["", "Bot", *COLUMNS]]
    disqualifications = []
    for place, standing in enumerate(summary.standings, 1):
        rows.append([place_text(place, standing), standing.name, *figures(standing)])
        if reason := standing.disqualified:
            disqualifications.append(describe_disqualification(standing.name, reason))
    lines = [f"{heading(summary)}. Seed: {harmless(summary.seed)}", "", *align_columns(rows)]
    remarks = [*notes(summary), *disqualifications, *map(describe_passed_over, summary.passed_over)]
    return [*lines, "", *remarks] if remarks else lines


def as_csv(summary: TournamentSummary, entries: Mapping[int, Entry]) -> bytes:
    further = list(dict.fromkeys(key for entry in entries.values() for key in entry.details))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_CSV_COLUMNS, *map(_escape_formula, further)])
    for place, standing in enumerate(summary.standings, 1):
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
                None if standing.disqualified else place,
                standing.tied_with_next,
                _escape_formula(file_name_for(standing.name)),
                *(
                    _escape_formula(entries[standing.entrant].details.get(key, ""))
                    for key in further
                ),
            ]
        )
    # The byte order mark tells Excel that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def _escape_formula(name: str) -> str:
    """Keep a spreadsheet from running a text as a formula."""
    name = harmless(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
