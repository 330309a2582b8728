"""The words around the table, which the screen and the page both show."""

from typing import Literal, TypeAlias

from nlk_client.i18n import tr
from nlk_client.model.notices import LogLine, Tone
from nlk_client.model.scene import Scene
from nlk_client.state.client import Verdict
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.names import player_name
from nlk_client.text.narration import headline, shuffle_report
from nlk_client.text.standings import match_result, match_winners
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


def what_is_awaited(scene: Scene, game: GameState) -> str:
    """Say in a sentence whom the game waits for and why, while the player is not asked to move."""
    seat, players = scene.waiting, scene.table.players if scene.table else ()
    if seat is None:
        return _waiting_for_throw_ins(game)
    if seat == game.seat:
        return tr("Your turn.")
    name = player_name(game.names[seat])
    if seat < len(players) and not players[seat].connected:
        return tr("{name} has lost the connection. We wait a little.", name=name)
    if game.drawn:
        return tr("{name} is placing {card}.", name=name, card=scene.style.card(game.drawn))
    if game.trump is None or game.defender is None:
        return tr("It is {name}'s turn.", name=name)
    if seat == game.defender and game.table:
        card = scene.style.card(game.table[-1])
        return tr("{name} must beat {card}, or take it.", name=name, card=card)
    if game.defender == game.seat:
        return tr("{name} is about to attack you.", name=name)
    return tr(
        "{name} is about to attack {to}.", name=name, to=player_name(game.names[game.defender])
    )


def _waiting_for_throw_ins(game: GameState) -> str:
    if game.defender is None or not game.table:
        return ""
    if game.defender == game.seat:
        return tr("The others may throw in more cards at you.")
    name = player_name(game.names[game.defender])
    return tr("The others may throw in more cards at {name}.", name=name)


def shows_clock(scene: Scene) -> bool:
    if scene.forced_after is not None:
        return False  # That move is made long before its time is up.
    if scene.prompt is None and scene.game and scene.waiting == scene.game.seat:
        return False  # The player has not been asked yet, and the move may be made for them.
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
    if seat in game.out and game.ended and game.ended.loser is None:
        words["out"] = tr("out")  # The one with the last number would look like a loser.
    elif seat in game.out:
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
        lines.append(LogLine(match_winners(table, scene.own_name), Tone.NOTICE))
        lines.append(LogLine(match_result(table)))
    elif game and game.ended:
        lines.append(LogLine(tr("Game over. {result}", result=headline(game)), Tone.NOTICE))
        if game.ended.reason == "draw":
            lines.append(LogLine(tr("The last players went out together.")))
    elif table:
        lines.append(LogLine(tables.title(table), Tone.NOTICE))
    if scene.verdict and game and game.ended:
        tone = Tone.QUIET if scene.verdict is Verdict.FAIR else Tone.WARNING
        lines.append(LogLine(shuffle_report(scene.verdict), tone))
    if table and not table.playing:
        lines += [LogLine(""), LogLine(_waiting_for(table, scene))]
        if (
            scene.web_address
            and not (table.solo or game)
            and tables.people(table) == [scene.own_name]
        ):
            lines.append(LogLine(tr("None of your friends is here yet.")))
    return lines


def _waiting_for(table: TableInfo, scene: Scene) -> str:
    own_name, seconds = scene.own_name, scene.seconds_left
    banner_counts = scene.banner is not None and scene.banner.ends_at is not None
    if seconds is None or (banner_counts and table.starts_in is None):
        return tables.waiting_for(table, own_name)
    if table.starts_in is None:
        return f"{tables.wait_ends(seconds)} {tables.waiting_for(table, own_name)}"
    return tables.countdown(seconds)
