"""What the player can choose at each moment."""

from nlk_client.i18n import tr
from nlk_client.scene.actions import Choice, Command, Play, choice_for
from nlk_client.session.session import Session
from nlk_client.state.client import empty_seats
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
    space = choice_for(Command.DECLINE).key
    return [
        Choice(
            Play(move), describe(move, game, style), space if move in ("take", "pass") else str(n)
        )
        for n, move in enumerate(legal, 1)
    ]


def buttons(session: Session) -> list[Choice]:
    """For the times with no move to make. The first is harmless, as Enter presses it."""
    state, preferences, table = session.state, session.preferences, session.state.table
    if table is None or preferences.learning or (table.playing and table.seat is not None):
        return []
    if state.watching:
        first = [Command.IS_WATCHING, Command.SIT]
    elif state.said_ready:
        first = [Command.IS_READY, Command.UNREADY]
    else:
        rematch = state.game and state.game.seat is not None and not table.playing
        first = [Command.REMATCH if rematch else Command.READY]
        first = first if table.match_loser is None else [Command.NEW_MATCH]
    may_change = state.may_change_table
    has_room = may_change and len(table.players) < (table.size or MAX_PLAYERS)
    unready = any(not player.ready for player in table.players if player.name != state.name)
    return _offered({
        **dict.fromkeys(first, True),
        Command.REVIEW: session.can_review,
        Command.START: state.is_owner and unready,
        Command.FILL: may_change and empty_seats(table),
        Command.ADD_BOT: has_room,
        Command.ADD_EASY_BOT: has_room and preferences.level != "easy",
        Command.ADD_NORMAL_BOT: has_room and preferences.level != "normal",
        Command.ADD_HARD_BOT: has_room and preferences.level != "hard",
        Command.ADD_EXPERT_BOT: has_room and preferences.level != "expert",
        Command.REMOVE_BOT: may_change and any(player.level for player in table.players),
        Command.CONFIGURE: may_change,
        Command.STANDINGS: table.standings or not preferences.alone,
        Command.TABLES: not preferences.alone,
        Command.OWNER: state.is_owner and not preferences.alone,
    })  # fmt: skip


def keys(session: Session, *, deciding: bool, playing: bool) -> list[Choice]:
    return _offered({
        Command.HELP: True,
        Command.PRESS: deciding,
        Command.HINT: deciding and session.has_hints,
        Command.REVIEW: playing and session.can_review,
        **dict.fromkeys([Command.SKIP, Command.FASTER, Command.SLOWER], playing and not deciding),
        Command.CHAT: not session.preferences.alone,
        Command.QUIT: True,
    })  # fmt: skip


def key_help() -> list[tuple[str, str]]:
    return [
        ("1 2 3", tr("play the move with that number")),
        (tr("Mouse"), tr("click a card, a player or a button")),
        *((choice_for(key).key, tr(key.value.help)) for key in Command if key.value.help),
        ("*", tr("marks a trump")),
    ]


def _offered(conditions: dict[Command, object]) -> list[Choice]:
    return [choice_for(command) for command, holds in conditions.items() if holds]
