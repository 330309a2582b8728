"""A run's summary in words."""

from nlk_client.text.style import pad, width
from nlk_lab.arena.tally import Difference, Standing, Summary
from nlk_net.text import harmless


def report(summary: Summary) -> list[str]:
    bots = summary.bots
    played = f"{_count(summary.games, 'game')} of {_count(summary.deals, 'deal')}"
    heading = f"{played}, with the seats rotated."
    rows = [("", "Bot", "Lost", "Rate", "95% interval", "Forfeits", "Per move")]
    rows += (_row(number, bot) for number, bot in enumerate(bots, 1))
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        f"{'' if summary.complete else 'Stopped early: '}{heading} Seed: {harmless(summary.seed)}",
        "",
        *("  ".join(map(_cell, row, widths, range(len(row)))) for row in rows),
        "",
        *(_comparison(difference, bots) for difference in summary.differences),
    ]


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _row(number: int, bot: Standing) -> tuple[str, str, str, str, str, str, str]:
    low, high = bot.interval
    name = harmless(bot.name) + " (filler)" * bot.filler
    time = f"{bot.ms_per_move:.{3 if bot.ms_per_move < 1 else 1}f} ms" if bot.ms_per_move else "-"
    interval = f"{low:.1%} to {high:5.1%}"
    return (
        f"{number}",
        name,
        f"{bot.losses:,}",
        f"{bot.rate:.1%}",
        interval,
        f"{bot.forfeits:,}",
        time,
    )


def _cell(text: str, cells: int, column: int) -> str:
    return pad(text, cells) if column == 1 else text.rjust(cells)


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
