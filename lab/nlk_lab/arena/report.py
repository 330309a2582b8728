"""The arena's results in words."""

from nlk_lab.arena.tally import Difference, Pooled, Standing, Summary
from nlk_lab.tables import count, lined_up
from nlk_net.text import harmless


def report(summary: Summary) -> list[str]:
    bots = summary.bots
    played = f"{count(summary.games, 'game')} of {count(summary.deals, 'deal')}"
    heading = f"{played}, with the seats rotated."
    rows = [("", "Bot", "Lost", "Rate", "95% interval", "Forfeits", "Per move")]
    rows += (_row(number, bot) for number, bot in enumerate(bots, 1))
    return [
        f"{'' if summary.complete else 'Stopped early: '}{heading} Seed: {harmless(summary.seed)}",
        "",
        *lined_up(rows),
        "",
        *map(_pooled, summary.pooled),
        *(_comparison(difference, bots) for difference in summary.differences),
    ]


def _row(number: int, bot: Standing) -> tuple[str, str, str, str, str, str, str]:
    low, high = bot.interval
    name = harmless(bot.name) + " (filler)" * bot.filler
    time = f"{bot.ms_per_move:.{3 if bot.ms_per_move < 1 else 1}f} ms" if bot.ms_per_move else "-"
    interval = f"{low:.1%} to {high:5.1%}"
    losses, forfeits = f"{bot.losses:,}", f"{bot.forfeits:,}"
    return str(number), name, losses, f"{bot.rate:.1%}", interval, forfeits, time


def _pooled(pool: Pooled) -> str:
    low, high = pool.interval
    copies = f"The {len(pool.bots)} copies of {harmless(pool.name)}"
    return f"{copies} lose {pool.rate:.1%} each, pooled ({low:.1%} to {high:.1%})."


def _comparison(difference: Difference, bots: list[Standing]) -> str:
    names = [bot.name for bot in bots if not bot.filler]

    def label(number: int) -> str:
        name = bots[number].name
        if bots[number].filler:
            return f"{name} (filler)"
        return harmless(f"{name} ({number + 1})" if names.count(name) > 1 else name)

    better, worse = map(label, difference.bots[:: 1 if difference.difference <= 0 else -1])
    gap = f"{100 * abs(difference.difference):.1f} points"
    p = "p < 0.001" if difference.p < 0.001 else f"p = {difference.p:.3f}"
    if difference.significant:
        return f"{better} loses less than {worse}, by {gap}: significant ({p})."
    return f"{better} and {worse} differ by {gap}: not significant ({p})."
