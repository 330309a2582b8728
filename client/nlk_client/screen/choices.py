"""What the player can choose at each moment, and the keys for it."""

from nlk_client.i18n import tr
from nlk_client.screen.scene import Choice
from nlk_client.session.preferences import Preferences
from nlk_client.state.client import ClientState, empty_seats
from nlk_client.state.game import GameState
from nlk_client.text.decisions import describe
from nlk_client.text.style import Style
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.moves import split
from nlk_net.protocol.replies import Prompt


def moves(prompt: Prompt, game: GameState, style: Style) -> list[Choice]:
    """In the order of the hand, so that arrows and digits go from left to right."""
    place = {card: n for n, card in enumerate(game.sorted_hand(prompt.view.seat))}
    legal = sorted(prompt.legal, key=lambda move: place.get(split(move)[1], len(place)))
    return [
        Choice(
            move, describe(move, game, style), tr("Space") if move in ("take", "pass") else str(n)
        )
        for n, move in enumerate(legal, 1)
    ]


def buttons(state: ClientState, preferences: Preferences) -> list[Choice]:
    """For the times with no move to make. Enter presses the first, which is never a surprise."""
    table = state.table
    if table is None or preferences.learning or (table.playing and table.seat is not None):
        return []
    if state.watching:
        first = [Choice("wait", tr("You are watching")), Choice("sit", tr("Take a seat"), "w")]
    elif state.said_ready:
        first = [Choice("wait", tr("You are ready")), Choice("unready", tr("Not ready"), "u")]
    else:
        rematch = state.game and state.game.seat is not None and not table.playing
        first = [Choice("ready", tr("Rematch") if rematch else tr("Ready"), "Enter")]
    seated = table.seat is not None
    has_room = len(table.players) < (table.size or MAX_PLAYERS)
    others = [
        (seated and empty_seats(table), Choice("fill", tr("Fill with bots and start"), "f")),
        (seated and has_room, Choice("add bot", tr("Add a bot"), "a")),
        (seated and has_room, Choice("add easy bot", tr("Add an easy bot"), "e")),
        (seated and has_room, Choice("add hard bot", tr("Add a hard bot"), "d")),
        (
            seated and any(player.level for player in table.players),
            Choice("remove bot", tr("Remove a bot"), "x"),
        ),
        (seated, Choice("configure", tr("Size and rules"), "r")),
        (not preferences.alone, Choice("tables", tr("Tables"), "l")),
    ]
    return first + [choice for offered, choice in others if offered]


def keys(preferences: Preferences, *, deciding: bool, playing: bool) -> list[Choice]:
    offered = [
        (True, Choice("help", tr("help"), "?")),
        (deciding, Choice("press", tr("play"), "Enter")),
        (deciding, Choice("hint", tr("hint"), "h")),
        (playing and not deciding, Choice("skip", tr("skip"), "s")),
        (playing and not deciding, Choice("faster", tr("faster"), "+")),
        (playing and not deciding, Choice("slower", tr("slower"), "-")),
        (not preferences.alone, Choice("chat", tr("chat"), "c")),
        (True, Choice("quit", tr("quit"), "q")),
    ]
    return [choice for shown, choice in offered if shown]


def key_help() -> list[tuple[str, str]]:
    return [
        ("← → ↑ ↓", tr("select a card or a button")),
        ("Enter", tr("play what is selected; the suggested move starts selected")),
        ("1 2 3", tr("play the move with that number")),
        (tr("Mouse"), tr("click a card, a player or a button")),
        (tr("Space"), tr("take, or pass")),
        ("h", tr("the hard bot's move, and why")),
        ("s", tr("skip ahead to your next decision")),
        ("+ -", tr("faster, slower")),
        ("b", tr("ring the bell at your move, or stop that")),
        ("c", tr("chat")),
        ("q", tr("leave; Ctrl-C leaves at once")),
        ("*", tr("marks a trump")),
    ]
