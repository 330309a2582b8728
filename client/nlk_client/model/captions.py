"""The words around the table, which the screen and the page both show."""

from typing import Literal, TypeAlias

from nlk_client.i18n import tr
from nlk_client.model.notices import LogLine, Tone
from nlk_client.model.scene import Scene
from nlk_client.state.client import Verdict
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.narration import headline, shuffle_report
from nlk_client.text.standings import match_result
from nlk_net.game.seats import CLOCKWISE
from nlk_net.protocol.replies import SeatInfo, TableInfo

Role: TypeAlias = Literal["out", "loses", "attacks", "defends", "away", "dealer"]


def game_facts(scene: Scene, game: GameState) -> list[str]:
    """Return the trumps, the size of the talon and the direction of play."""
    trumps = scene.style.sign(game.trump) if game.trump else "?"
    direction = "↻ " + tr("clockwise") if game.step == CLOCKWISE else "↺ " + tr("anticlockwise")
    return [tr("Trumps {suit}", suit=trumps), tr("Talon {n}", n=game.talon), direction]


def whose_move(scene: Scene, name: str | None) -> str:
    """Say whom the game waits for. `name` is None while it is secret who may throw in."""
    if scene.prompt:
        return tr("YOUR MOVE")
    if name is None:
        return tr("Throw-ins...")
    return tr("To move: {name}", name=name)


def shows_clock(scene: Scene) -> bool:
    return scene.deadline is not None and (scene.prompt is not None or scene.waiting is not None)


def clock(scene: Scene) -> str:
    """Return the seconds that are left for the move, or "" if no clock is in view."""
    return tr("{n} s", n=scene.seconds_left) if shows_clock(scene) else ""


def coach_call(scene: Scene) -> str:
    """Return what the coach is asking or working on, or "" if it is doing neither."""
    if scene.progress:
        return str(scene.progress)
    if scene.question:
        return str(scene.question.text)
    return ""


def roles(game: GameState, seat: int, info: SeatInfo | None) -> dict[Role, str]:
    """Return a word for each role that a seat has, the most important first."""
    words: dict[Role, str] = {}
    if seat in game.out:
        words["out"] = tr("out, no. {n}", n=game.out.index(seat) + 1)
    if game.ended:
        if seat == game.ended.loser:
            words["loses"] = tr("loses")
    elif seat == game.attacker:
        words["attacks"] = tr("attacks")
    elif seat == game.defender:
        words["defends"] = tr("defends")
    if info and (info.dozing or not info.connected):
        words["away"] = tr("away")
    if seat == game.dealt.dealer:
        words["dealer"] = tr("dealer")
    return words


def between_games(scene: Scene) -> list[LogLine]:
    """Return how the last game ended, and what the next one is waiting for."""
    table, game = scene.table, scene.game
    lines = []
    if table and table.match_loser is not None:
        lines.append(LogLine(match_result(table), Tone.NOTICE))
    elif game and game.ended:
        lines.append(LogLine(tr("Game over. {result}", result=headline(game)), Tone.NOTICE))
    elif table:
        lines.append(LogLine(tables.title(table), Tone.NOTICE))
    if scene.verdict and game and game.ended:
        tone = Tone.QUIET if scene.verdict is Verdict.FAIR else Tone.WARNING
        lines.append(LogLine(shuffle_report(scene.verdict), tone))
    if table and not table.playing:
        lines += [LogLine(""), LogLine(_waiting_for(table, scene.own_name, scene.seconds_left))]
    return lines


def _waiting_for(table: TableInfo, own_name: str, seconds: int | None) -> str:
    if seconds is None:
        return tables.waiting_for(table, own_name)
    if table.starts_in is None:
        return f"{tables.wait_ends(seconds)} {tables.waiting_for(table, own_name)}"
    return tables.countdown(seconds)
