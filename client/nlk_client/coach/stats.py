"""How the player has been doing, from their saved games."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

import msgspec

from nlk_client.coach.progress import Progress
from nlk_client.i18n import tr, trn
from nlk_client.saved_games import fingerprint
from nlk_client.text import chart, tables
from nlk_client.text.style import WIDTH, Style
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game.events import Dealt, Ended
from nlk_net.game.record import Record
from nlk_net.statistics import Sample, estimate
from nlk_net.text import mark

TREND_GAMES = 20
_OTHER_COMPANY = {"people": mark("people"), "mixed": mark("mixed"), "unknown": mark("unknown")}
_COMPANY = (*LEVEL_NAMES, *_OTHER_COMPANY)


class Group(msgspec.Struct):
    level: str  # of the opponents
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
    trend: list[float]  # the loss rate over each `TREND_GAMES` in a row, oldest first
    reviewed: int
    mistakes_per_game: float | None
    next_level: str
    puzzles: dict[str, int]
    drill: dict[str, int]


def company(record: Record) -> str:
    levels = {
        level for seat, level in enumerate(record.header.levels) if seat != record.header.seat
    }
    if not levels:
        return "unknown"
    if "person" in levels:
        return "people"
    return min(levels) if len(levels) == 1 and levels <= set(LEVEL_NAMES) else "mixed"


def company_text(level: str) -> str:
    return tr(_OTHER_COMPANY[level]) if level in _OTHER_COMPANY else tables.level(level)


def stats_of(oldest_first: Iterable[Record], progress: Progress) -> Stats:
    results, mistakes, latest = [], [], None
    by_group: dict[tuple[str, int], list[bool]] = defaultdict(list)
    for record in oldest_first:
        dealt, end, seat = record.events[0], record.events[-1], record.header.seat
        if seat is not None and isinstance(dealt, Dealt) and isinstance(end, Ended):
            key = company(record), len(dealt.names)
            results.append(end.loser == seat)
            by_group[key].append(results[-1])
            latest = key if key[0] in LEVEL_NAMES else latest
            if (count := progress.mistakes.get(fingerprint(record.events))) is not None:
                mistakes.append(count)
    order = sorted(by_group, key=lambda key: (_COMPANY.index(key[0]), key[1]))
    groups = {key: _group(*key, by_group[key]) for key in order}
    ends = range(TREND_GAMES, len(results) + 1)
    return Stats(
        games=len(results),
        losses=sum(results),
        groups=list(groups.values()),
        trend=[fmean(results[end - TREND_GAMES : end]) for end in ends],
        reviewed=len(mistakes),
        mistakes_per_game=fmean(mistakes) if mistakes else None,
        next_level=_next_level(groups[latest]) if latest else "normal",
        puzzles={
            "tried": progress.puzzles_tried,
            "solved": progress.puzzles_solved,
            "streak": progress.streak,
            "best_streak": progress.best_streak,
        },
        drill={"asked": progress.drill_asked, "right": progress.drill_right},
    )


def _group(level: str, players: int, results: list[bool]) -> Group:
    games, losses = len(results), sum(results)
    interval = estimate([Sample(losses, 1, 1), Sample(games - losses, 1, 0)]).interval()
    return Group(level, players, games, losses, losses / games, interval, 1 / players)


def _next_level(latest: Group) -> str:
    """Up or down once the interval has left the fair share."""
    low, high = latest.interval
    place = LEVEL_NAMES.index(latest.level) + (high < latest.fair) - (low > latest.fair)
    return LEVEL_NAMES[min(max(place, 0), len(LEVEL_NAMES) - 1)]


def stats_lines(stats: Stats, style: Style) -> list[str]:
    rows = [[tr("Against"), tr("Players"), tr("Games"), tr("Lost"), tr("95% interval"), tr("Fair")]]
    rows += [
        [
            company_text(group.level),
            str(group.players),
            str(group.games),
            f"{group.losses} ({group.rate:.0%})",
            tr("{low} to {high}", low=f"{group.interval[0]:.0%}", high=f"{group.interval[1]:.0%}"),
            f"{group.fair:.0%}",
        ]
        for group in stats.groups
    ]
    lines = [*style.columns(rows, indent=""), ""]
    if len(stats.trend) > 1:
        top = max(0.5, *stats.trend)
        lines += [tr("Your loss rate over each {n} games in a row, oldest first:", n=TREND_GAMES)]
        lines += [*chart.bars(stats.trend, WIDTH, 5, style, top), ""]
    else:
        lines.append(tr("A trend is drawn once you have over {n} games.", n=TREND_GAMES))
    if stats.mistakes_per_game is None:
        lines.append(tr("`nlk review` counts your mistakes."))
    else:
        one, mean = stats.reviewed, f"{stats.mistakes_per_game:.1f}"
        lines.append(
            trn(
                "Mistakes a game: {mean}, in {n} reviewed game.",
                "Mistakes a game: {mean}, in {n} reviewed games.",
                one,
                mean=mean,
            )
        )
    if stats.puzzles["tried"]:
        lines.append(
            tr("Puzzles: {solved} of {tried} solved; best streak: {best_streak}.", **stats.puzzles)
        )
    if stats.drill["asked"]:
        lines.append(tr("Memory drill: {right} of {asked}.", **stats.drill))
    return [*lines, tr("Try next: {command}", command=f"nlk play --level {stats.next_level}")]
