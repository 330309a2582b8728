"""A tournament's results as one HTML page, which has no script and fetches nothing.

This module works out the figures, and `templates/standings.html` lays them out. Jinja2 escapes
every value, since names come from the entrants. The page is for everybody, and may be handed out
while games are still to be played. So it has no seed, no file's name and no line of a bot's code.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import jinja2

from nlk_lab.tournament.report import COLUMNS, figures, heading, notes, place_text
from nlk_lab.tournament.standings import EntrantStanding, TournamentSummary
from nlk_net.game.rules import changed_options
from nlk_net.rating_scale import MEAN_RATING

_STRONGEST_COLOUR = 0.65
_GAMES_FOR_HALF_COLOUR = 4


class _Axis:
    """The scale on which the ratings are drawn. It spans the mean and all the intervals."""

    def __init__(self, ranked: list[EntrantStanding]) -> None:
        ends: list[float] = [MEAN_RATING - 1, MEAN_RATING + 1]
        for standing in ranked:
            if standing.interval:
                ends += standing.interval
        self._lowest = min(ends)
        self._span = max(ends) - self._lowest

    def x(self, rating: float) -> str:
        """Return where a rating lies, as a percentage of the width."""
        return f"{(rating - self._lowest) / self._span:.1%}"


@dataclass(frozen=True)
class _HeadToHead:
    """How one bot did against another, in the games that one of the two lost."""

    wins: int
    losses: int

    @property
    def games(self) -> int:
        return self.wins + self.losses

    @property
    def percent_won(self) -> int:
        return round(100 * (self.wins / self.games))

    @property
    def opacity(self) -> str:
        """Return how strongly the cell is coloured. A few games say little, and get little."""
        lead = abs(self.wins - self.losses)
        return f"{_STRONGEST_COLOUR * lead / (self.games + _GAMES_FOR_HALF_COLOUR):.0%}"


def _without_details(reason: str) -> str:
    return reason.partition(":")[0]


def render_page(summary: TournamentSummary, lost_beside: Counter[tuple[int, int]]) -> bytes:
    """Return the page. `lost_beside` is that of the tournament's tally."""
    ranked = [each for each in summary.standings if each.interval and not each.disqualified]
    forfeits_by_bot: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for record in summary.forfeit_records:
        forfeits_by_bot[record.bot][_without_details(record.reason)] += 1

    def head_to_head(bot: EntrantStanding, other: EntrantStanding) -> _HeadToHead:
        return _HeadToHead(
            wins=lost_beside[other.entrant, bot.entrant],
            losses=lost_beside[bot.entrant, other.entrant],
        )

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nlk_lab.tournament"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("standings.html").render(
        heading=heading(summary),
        notes=notes(summary),
        place_text=place_text,
        without_details=_without_details,
        house_rules=list(changed_options(summary.rules)),
        standings=summary.standings,
        ranked=ranked,
        columns=COLUMNS,
        figures=figures,
        mean_rating=MEAN_RATING,
        axis=_Axis(ranked),
        head_to_head=head_to_head,
        forfeits_by_bot=dict(forfeits_by_bot),
    )
    return page.encode(errors="replace")
