"""The words around the table."""

from typing import Literal, TypeAlias

from nlk_client.i18n import tr
from nlk_client.scene.scene import LogLine, Scene, Tone
from nlk_client.state.client import Verdict
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.narration import headline, shuffle_report
from nlk_client.text.standings import match_result
from nlk_net.game.seats import CLOCKWISE
from nlk_net.protocol.replies import SeatInfo, TableInfo

Role: TypeAlias = Literal["out", "loses", "attacks", "defends", "away", "dealer"]


def game_facts(scene: Scene, game: GameState) -> list[str]:
    return [
        tr("Trumps {suit}", suit=scene.style.sign(game.trump) if game.trump else "?"),
        tr("Talon {n}", n=game.talon),
        "↻ " + tr("clockwise") if game.step == CLOCKWISE else "↺ " + tr("anticlockwise"),
    ]


def whose_move(scene: Scene, name: str | None) -> str:
    """`name` is that of the player whom the game waits for."""
    if scene.prompt:
        return tr("YOUR MOVE")
    return tr("Throw-ins...") if name is None else tr("To move: {name}", name=name)


def clock(scene: Scene) -> str:
    shown = scene.seconds_left is not None and (scene.prompt or scene.waiting is not None)
    return tr("{n} s", n=scene.seconds_left) if shown else ""


def roles(game: GameState, seat: int, info: SeatInfo | None) -> dict[Role, str]:
    """The most important first."""
    every: list[tuple[bool, Role, str]] = [
        (seat in game.out, "out", tr("out, no. {n}", n=[*game.out, seat].index(seat) + 1)),
        (game.ended is not None and seat == game.ended.loser, "loses", tr("loses")),
        (seat == game.attacker and not game.ended, "attacks", tr("attacks")),
        (seat == game.defender and not game.ended, "defends", tr("defends")),
        (info is not None and (info.dozing or not info.connected), "away", tr("away")),
        (seat == game.dealt.dealer, "dealer", tr("dealer")),
    ]
    return {role: word for holds, role, word in every if holds}


def between_games(scene: Scene) -> list[LogLine]:
    """The last game's end, and what the next is waiting for."""
    lines = []
    if scene.table and scene.table.match_loser is not None:
        lines.append(LogLine(match_result(scene.table), Tone.NOTICE))
    elif scene.game and scene.game.ended:
        lines.append(LogLine(tr("Game over. {result}", result=headline(scene.game)), Tone.NOTICE))
    elif scene.table:
        lines.append(LogLine(tables.title(scene.table), Tone.NOTICE))
    if scene.verdict and scene.game and scene.game.ended:
        tone = Tone.QUIET if scene.verdict is Verdict.FAIR else Tone.WARNING
        lines.append(LogLine(shuffle_report(scene.verdict), tone))
    if scene.table and not scene.table.playing:
        lines += [LogLine(""), LogLine(_waiting_for(scene.table, scene.seconds_left))]
    return lines


def _waiting_for(table: TableInfo, seconds: int | None) -> str:
    if seconds is None:
        return tables.waiting_for(table)
    if table.starts_in is None:
        return f"{tables.wait_ends(seconds)} {tables.waiting_for(table)}"
    return tables.countdown(seconds)
