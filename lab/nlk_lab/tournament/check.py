"""`nlk tournament --check`: each entrant plays a few games against `normal` bots."""

from dataclasses import replace

import msgspec

from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Entrant, Fixture
from nlk_lab.runner.progress import Progress
from nlk_lab.runner.results import Result
from nlk_lab.runner.run import record_forfeit, running
from nlk_lab.tournament.entries import Field, PassedOver, describe_passed_over
from nlk_net.text import harmless_lines

GAMES = 4
_LINES_SHOWN = 40
_CHARACTERS_OF_LINE = 300


class Checked(msgspec.Struct):
    name: str
    problem: str | None  # It follows the entrant's name in a sentence.
    details: str = ""
    file: str | None = None  # The position of its failure is saved here.


class CheckSummary(msgspec.Struct):
    """The results, as `nlk tournament --check --json` prints them."""

    entrants: list[Checked]
    passed_over: list[PassedOver]


def check(field: Field, seats: int, options: ContestOptions) -> CheckSummary:
    """Raises `RunError`, and `KeyboardInterrupt` if it is stopped."""
    entries = field.entries
    entrants = [*(entry.entrant for entry in entries), *[Entrant("normal")] * (seats - 1)]
    # A tournament with the same seed must not have the deals that its entrants have seen here.
    options = replace(options, seed=options.seed and f"{options.seed}:check")
    plan = replace(
        options.plan(entrants, seats),
        anonymous=True,
        disqualifies=True,
        drops_at_forfeit=True,
        hands_out=True,
    )
    checked = [Checked(entry.name, entry.problem or None) for entry in entries]
    fillers = range(len(entries), len(entrants))
    batches = [_games_of(bot, fillers) for bot, entry in enumerate(entries) if not entry.problem]
    progress = Progress(GAMES * len(batches))
    with running(plan, options, progress) as run:
        for result in run.play(batches):
            progress.games += 1
            if result.forfeit and result.loser is not None:
                _note_failure(checked[result.loser], result)
    if progress.games < GAMES * len(batches):
        raise KeyboardInterrupt
    return CheckSummary(checked, field.passed_over)


def report_lines(summary: CheckSummary) -> list[str]:
    failed = [each for each in summary.entrants if each.problem]
    lines = [f"{each.name} is ready." for each in summary.entrants if not each.problem]
    for each in failed:
        lines += ["", *harmless_lines(f"{each.name} {each.problem}").rstrip(".").splitlines()]
        lines += [f"    {line}".rstrip() for line in each.details.splitlines()]
        if each.file:
            lines.append(f"    To have that turn again, run: nlk retry YOUR_BOT.py {each.file}")
    if summary.passed_over:
        lines += ["", *map(describe_passed_over, summary.passed_over)]
    ready = len(summary.entrants) - len(failed)
    return [*lines, "", f"Ready: {ready} of {len(summary.entrants)}, after {GAMES} games each."]


def _games_of(bot: int, fillers: range) -> list[Fixture]:
    games = []
    for game in range(GAMES):
        seating = list(fillers)
        seating.insert(game, bot)
        games.append(Fixture(GAMES * bot + game, deal=game, seating=tuple(seating)))
    return games


def _note_failure(checked: Checked, result: Result) -> None:
    record = record_forfeit(result)
    checked.problem, checked.details, checked.file = record.reason, record.details, record.file
    if output := result.output.get(record.bot, "").strip():
        last_lines = [line[:_CHARACTERS_OF_LINE] for line in output.splitlines()[-_LINES_SHOWN:]]
        checked.details += harmless_lines("\n".join(["\nIt printed:", *last_lines]))
