"""A comparison's results in words."""

from nlk_lab.compare.run import ComparedBot, ComparisonSummary
from nlk_lab.formatting import FORFEITS_COUNT, align_columns
from nlk_net.text import counted, harmless


def report_lines(summary: ComparisonSummary) -> list[str]:
    played = f"{counted(summary.deals, 'deal')} each, against {harmless(summary.against)}"
    rows = [
        ["", "Bot", "Lost", "Rate", "Forfeits"],
        _row("NEW", summary.new),
        _row("OLD", summary.old),
    ]
    caution = [FORFEITS_COUNT] if summary.new.forfeits or summary.old.forfeits else []
    return [
        f"{played}. Seed: {harmless(summary.seed)}",
        "",
        *align_columns(rows),
        "",
        *caution,
        f"NEW's rate less OLD's: {100 * summary.difference:+.1f} points (95% interval: "
        f"{100 * summary.interval[0]:+.1f} to {100 * summary.interval[1]:+.1f}).",
        f"Verdict: {summary.verdict}; {_meaning(summary)}",
    ]


def _row(label: str, bot: ComparedBot) -> list[str]:
    return [label, harmless(bot.name), f"{bot.losses:,}", f"{bot.rate:.1%}", f"{bot.forfeits:,}"]


def _meaning(summary: ComparisonSummary) -> str:
    new, old = harmless(summary.new.name), harmless(summary.old.name)
    match summary.verdict:
        case "better":
            return f"{new} loses less than {old}."
        case "worse":
            return f"{new} loses more than {old}."
        case "same":
            return f"their loss rates are within {100 * summary.margin:g} points of each other."
        case "undecided":
            return "allow more --games, or a wider --margin."
