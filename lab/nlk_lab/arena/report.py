"""The arena's results in words."""

from nlk_lab.arena.tally import ArenaSummary, BotStatistics, Difference, PooledCopies
from nlk_lab.formatting import FORFEITS_COUNT, align_columns
from nlk_net.text import counted, harmless


def report_lines(summary: ArenaSummary) -> list[str]:
    played = f"{counted(summary.games, 'game')} of {counted(summary.deals, 'deal')}"
    heading = f"{played}, with the seats rotated. Seed: {harmless(summary.seed)}"
    if not summary.complete:
        heading = f"Stopped early: {heading}"
    rows = [["", "Bot", "Lost", "Rate", "95% interval", "Forfeits", "Per move"]]
    for number, bot in enumerate(summary.bots, 1):
        rows.append(_row(number, bot))
    lines = [heading, "", *align_columns(rows), ""]
    for copies in summary.pooled:
        lines.append(_describe_copies(copies))
    for difference in summary.differences:
        lines.append(_describe_difference(difference, summary.bots))
    if any(bot.forfeits for bot in summary.bots):
        lines.append(FORFEITS_COUNT)
    return lines


def _row(number: int, bot: BotStatistics) -> list[str]:
    name = harmless(bot.name)
    if bot.filler:
        name += " (filler)"
    low, high = bot.interval
    return [
        str(number),
        name,
        f"{bot.losses:,}",
        f"{bot.rate:.1%}",
        f"{low:.1%} to {high:5.1%}",
        f"{bot.forfeits:,}",
        _duration(bot.ms_per_move),
    ]


def _duration(milliseconds: float) -> str:
    if milliseconds == 0:
        return "-"
    if milliseconds < 1:
        return f"{milliseconds:.3f} ms"
    return f"{milliseconds:.1f} ms"


def _describe_copies(copies: PooledCopies) -> str:
    low, high = copies.interval
    subject = f"The {len(copies.bots)} copies of {harmless(copies.name)}"
    return f"{subject} lose {copies.rate:.1%} each, pooled ({low:.1%} to {high:.1%})."


def _describe_difference(difference: Difference, bots: list[BotStatistics]) -> str:
    better, worse = (_label(index, bots) for index in difference.bots)
    if difference.difference > 0:
        better, worse = worse, better
    gap = f"{100 * abs(difference.difference):.1f} points"
    p = "p < 0.001" if difference.p < 0.001 else f"p = {difference.p:.3f}"
    if difference.significant:
        return f"{better} loses less than {worse}, by {gap}: significant ({p})."
    return f"{better} and {worse} differ by {gap}: not significant ({p})."


def _label(index: int, bots: list[BotStatistics]) -> str:
    """Return a bot's name, with its row's number if the name alone would be ambiguous."""
    bot = bots[index]
    name = harmless(bot.name)
    if bot.filler:
        return f"{name} (filler)"
    namesakes = [other for other in bots if other.name == bot.name and not other.filler]
    if len(namesakes) > 1:
        return f"{name} ({index + 1})"
    return name
