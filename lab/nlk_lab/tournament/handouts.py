"""A folder for each entrant, which can be sent to them alone.

What a bot prints and some games that it loses are kept as they come, under the bot's number. The
folders are made from that afresh after each run, so they hold nothing of an earlier version.
"""

import shutil
from pathlib import Path

from nlk_client.saved_games import save
from nlk_lab.formatting import align_columns
from nlk_lab.runner.plan import Fixture, Plan, with_names
from nlk_lab.runner.results import ForfeitRecord, Result
from nlk_lab.tournament.entries import file_name_for
from nlk_lab.tournament.report import COLUMNS, describe_disqualification, figures, heading
from nlk_lab.tournament.standings import EntrantStanding, TournamentSummary, short_reason
from nlk_net.rating_scale import MEAN_RATING
from nlk_net.text import harmless_lines

FORFEITS_FOLDER = "forfeits"
_KEPT = "kept"
_HANDOUTS = "entrants"
_OUTPUT = "output.txt"
_MOST_OUTPUT_BYTES = 64 * 1024
_LOST_GAMES = 5
_KINDS_OF_FORFEIT = 20


def keep(out: Path, plan: Plan, result: Result) -> None:
    """Keep what a stored game has for its bots' folders. Raises `OSError`."""
    for bot, text in result.output.items():
        path = _kept_for(out, bot) / _OUTPUT
        with path.open("ab") as file:
            file.write(harmless_lines(text).encode()[: max(0, _MOST_OUTPUT_BYTES - file.tell())])
    if result.events and result.loser is not None:
        folder, seat = _kept_for(out, result.loser), result.seating.index(result.loser)
        if len(list(folder.glob("lost-*"))) < _LOST_GAMES:
            names = plan.setup(Fixture(result.number, result.number, result.seating), seat).names
            events = with_names(result.events, names)
            save(
                folder,
                events,
                "tournament",
                plan.rules.options(),
                seat,
                name=f"lost-{result.number}",
            )


def forget_kept(out: Path) -> None:
    """Remove what an earlier tournament has kept here, since its numbers were other bots'."""
    for folder in (out / _KEPT).glob("*"):
        if folder.name.isdecimal():
            shutil.rmtree(folder)


def write_handouts(out: Path, summary: TournamentSummary) -> Path:
    """Make the folders, and return the one that holds them. Raises `OSError`."""
    for standing in summary.standings:
        folder = out / _HANDOUTS / file_name_for(standing.name)
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(_kept_for(out, standing.entrant), folder)
        own = [each for each in summary.forfeit_records if each.bot == standing.entrant]
        lines = _standing_lines(summary, standing)
        for alike in _by_kind(own)[:_KINDS_OF_FORFEIT]:
            lines += ["", *_forfeit_lines(alike, out, folder)]
        if lost := sorted(folder.glob("lost-*")):
            lines += ["", f"To see why a game was lost, run: nlk review {lost[0].name}"]
        if (folder / _OUTPUT).exists():
            lines += ["", f"{_OUTPUT} has the beginning of what your bot printed."]
        (folder / "report.txt").write_text("\n".join([*lines, ""]), "utf-8", errors="replace")
    return out / _HANDOUTS


def _kept_for(out: Path, bot: int) -> Path:
    folder = out / _KEPT / str(bot)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _standing_lines(summary: TournamentSummary, standing: EntrantStanding) -> list[str]:
    if standing.disqualified:
        return [describe_disqualification(standing.name, standing.disqualified)]
    ranked = [each for each in summary.standings if not each.disqualified]
    place = ranked.index(standing)
    lines = [
        f"{standing.name} is in place {place + 1} of {len(ranked)}. {heading(summary)}.",
        "",
        *align_columns([list(COLUMNS), figures(standing)]),
    ]
    if summary.anchor:
        lines.append(
            f"The places include {summary.anchor}, whose rating is fixed at {MEAN_RATING}."
        )
    if place and ranked[place - 1].tied_with_next:
        lines.append("The games cannot tell it from the place above.")
    if standing.tied_with_next:
        lines.append("The games cannot tell it from the place below.")
    return lines


def _by_kind(forfeits: list[ForfeitRecord]) -> list[list[ForfeitRecord]]:
    kinds: dict[str, list[ForfeitRecord]] = {}
    for forfeit in forfeits:
        kinds.setdefault(short_reason(forfeit), []).append(forfeit)
    return list(kinds.values())


def _forfeit_lines(alike: list[ForfeitRecord], out: Path, folder: Path) -> list[str]:
    """Describe the first of some like forfeits, and copy its position into the folder."""
    forfeit = alike[0]
    lines = [harmless_lines(f"In game {forfeit.game} it {forfeit.reason}."), forfeit.details]
    if len(alike) > 1:
        lines.append(f"It forfeited {len(alike):,} games in this way.")
    if forfeit.file and (position := out / FORFEITS_FOLDER / Path(forfeit.file).name).is_file():
        shutil.copy(position, folder)
        lines.append(f"To have that turn again, run: nlk retry YOUR_BOT.py {position.name}")
    return lines
