"""How the player has been doing, from their saved games."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from nlk_client.coach.progress import Progress
from nlk_client.i18n import tr, trn
from nlk_client.text import chart, tables
from nlk_client.text.style import WIDTH, Style
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game.record import Record
from nlk_net.statistics import Sample, estimate
from nlk_net.text import mark

TREND_GAMES = 20
_OTHER_OPPONENTS = {"people": mark("people"), "mixed": mark("mixed"), "unknown": mark("unknown")}
_OPPONENTS_IN_ORDER = (*LEVEL_NAMES, *_OTHER_OPPONENTS)
_TREND_ROWS = 5


class Group(msgspec.Struct):
    """The games against one kind of opponents, at one size of table."""

    level: str  # The level is one of the words that `company` returns.
    players: int
    games: int
    losses: int
    rate: float
    interval: tuple[float, float]
    fair: float


class Stats(msgspec.Struct):
    games: int
    losses: int
    groups: list[Group]
    trend: list[float]  # Each run of `TREND_GAMES` games has its loss rate, the oldest first.
    reviewed: int
    mistakes_per_game: float | None
    next_level: str
    puzzles: dict[str, int]
    drill: dict[str, int]
    name: str
    without_result: int  # The player left these games, and the host has not told their ends.


class Outcome(NamedTuple):
    """How one game went for the player."""

    level: str  # The level is one of the words that `company` returns.
    players: int
    lost: bool
    mistakes: int | None  # It is None if the game was not reviewed.


class _GroupKey(NamedTuple):
    level: str
    players: int


def company(seats: Sequence[str], own_seat: int | None) -> str:
    """Return who the opponents were: the level of all the bots, "people", "mixed" or "unknown"."""
    levels = {level for seat, level in enumerate(seats) if seat != own_seat}
    if not levels:
        return "unknown"
    if "person" in levels:
        return "people"
    for level in LEVEL_NAMES:
        if levels == {level}:
            return level
    return "mixed"


def company_text(level: str) -> str:
    """Return what `company` returned, in the player's language."""
    if level in _OTHER_OPPONENTS:
        return tr(_OTHER_OPPONENTS[level])
    return tables.level(level)


def stats_of(oldest_first: Iterable[Record], progress: Progress, name: str = "") -> Stats:
    """Add up the games that the player had a seat in, and whose result for them is known."""
    outcomes = []
    without_result = 0
    for record in oldest_first:
        seat = record.header.seat
        if seat is None:
            continue
        if not record.has_result:
            without_result += 1
            continue
        level, mistakes = (
            company(record.header.levels, seat),
            progress.mistakes_in(record.events, seat),
        )
        outcomes.append(Outcome(level, len(record.dealt.names), record.lost, mistakes))
    return replace(add_up(outcomes, progress), name=name, without_result=without_result)


def add_up(oldest_first: Sequence[Outcome], progress: Progress) -> Stats:
    lost = [outcome.lost for outcome in oldest_first]
    mistakes = [outcome.mistakes for outcome in oldest_first if outcome.mistakes is not None]
    lost_by_group: dict[_GroupKey, list[bool]] = defaultdict(list)
    latest_against_bots = None
    for outcome in oldest_first:
        key = _GroupKey(outcome.level, outcome.players)
        lost_by_group[key].append(outcome.lost)
        if key.level in LEVEL_NAMES:
            latest_against_bots = key

    keys = sorted(
        lost_by_group, key=lambda key: (_OPPONENTS_IN_ORDER.index(key.level), key.players)
    )
    groups = {key: _group(key, lost_by_group[key]) for key in keys}
    return Stats(
        games=len(lost),
        losses=lost.count(True),
        groups=list(groups.values()),
        trend=_trend(lost),
        reviewed=len(mistakes),
        mistakes_per_game=fmean(mistakes) if mistakes else None,
        next_level=_next_level(groups[latest_against_bots]) if latest_against_bots else "normal",
        puzzles={
            "tried": progress.puzzles_tried,
            "solved": progress.puzzles_solved,
            "streak": progress.streak,
            "best_streak": progress.best_streak,
        },
        drill={"asked": progress.drill_asked, "right": progress.drill_right},
        name="",
        without_result=0,
    )


def _group(key: _GroupKey, lost: list[bool]) -> Group:
    games, losses = len(lost), lost.count(True)
    samples = [
        Sample(deals=losses, games=1, total=1),
        Sample(deals=games - losses, games=1, total=0),
    ]
    return Group(
        level=key.level,
        players=key.players,
        games=games,
        losses=losses,
        rate=losses / games,
        interval=estimate(samples).interval(),
        fair=1 / key.players,
    )


def _trend(lost: list[bool]) -> list[float]:
    starts = range(len(lost) - TREND_GAMES + 1)
    return [lost[start : start + TREND_GAMES].count(True) / TREND_GAMES for start in starts]


def _next_level(latest: Group) -> str:
    """Return the level to try next. It changes once the loss rate is surely not the fair share."""
    low, high = latest.interval
    place = LEVEL_NAMES.index(latest.level)
    if high < latest.fair:
        place = min(place + 1, len(LEVEL_NAMES) - 1)
    elif low > latest.fair:
        place = max(place - 1, 0)
    return LEVEL_NAMES[place]


def stats_lines(stats: Stats, style: Style) -> list[str]:
    if not stats.games:
        return _without_result_lines(stats) or [tr("No games yet. Try `nlk play`.")]
    lines = [*_group_lines(stats.groups, style), *_without_result_lines(stats), ""]
    lines += trend_lines(stats.trend, style, WIDTH)
    if stats.mistakes_per_game is None:
        lines.append(tr("`nlk review` counts your mistakes."))
    lines += practice_lines(stats)
    lines.append(tr("Try next: {command}", command=f"nlk play --level {stats.next_level}"))
    return lines


def practice_lines(stats: Stats) -> list[str]:
    """Return a sentence on each of the reviews, the puzzles and the drill that has been used."""
    lines = []
    if stats.mistakes_per_game is not None:
        lines.append(
            trn(
                "Mistakes a game: {mean}, in {n} reviewed game.",
                "Mistakes a game: {mean}, in {n} reviewed games.",
                stats.reviewed,
                mean=f"{stats.mistakes_per_game:.1f}",
            )
        )
    if stats.puzzles["tried"]:
        lines.append(
            tr("Puzzles: {solved} of {tried} solved; best streak: {best_streak}.", **stats.puzzles)
        )
    if stats.drill["asked"]:
        lines.append(tr("Memory drill: {right} of {asked}.", **stats.drill))
    return lines


def _without_result_lines(stats: Stats) -> list[str]:
    if not stats.without_result:
        return []
    text = trn(
        "{n} game has no result yet. If it has ended, join its host again to count it.",
        "{n} games have no result yet. If they have ended, join their hosts again to count them.",
        stats.without_result,
    )
    return [text]


def _group_lines(groups: list[Group], style: Style) -> list[str]:
    rows = [[tr("Against"), tr("Players"), tr("Games"), tr("Lost"), tr("95% interval"), tr("Fair")]]
    for group in groups:
        low, high = group.interval
        rows.append(
            [
                company_text(group.level),
                str(group.players),
                str(group.games),
                f"{group.losses} ({group.rate:.0%})",
                tr("{low} to {high}", low=f"{low:.0%}", high=f"{high:.0%}"),
                f"{group.fair:.0%}",
            ]
        )
    return style.columns(rows, indent="")


def trend_lines(trend: list[float], style: Style, width: int) -> list[str]:
    """Return a sentence, and after it the rows of a chart if there are games enough for one."""
    if len(trend) < 2:
        return [tr("A trend is drawn once you have over {n} games.", n=TREND_GAMES)]
    heading = tr("Your loss rate over each {n} games in a row, oldest first:", n=TREND_GAMES)
    top = max(0.5, *trend)
    return [heading, *chart.bars(trend, width, _TREND_ROWS, style, top, combine=fmean), ""]
