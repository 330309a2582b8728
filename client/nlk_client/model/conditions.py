"""Who may use an action and when, and what a player is told who may not.

The host has the last word on all that it is asked. These checks decide which buttons are shown,
and they give a reason in the player's language without a round trip.
"""

from enum import Enum, auto

from nlk_client.i18n import Phrase, later
from nlk_client.model.model import Model
from nlk_client.text.host_errors import OLDER_HOST
from nlk_client.text.tables import NO_HINTS
from nlk_net.protocol.limits import OWN_GAMES_SINCE


class Who(Enum):
    ANYBODY = auto()
    PLAYER = auto()  # Anybody but a watcher may, so also somebody in the queue.
    TABLE_CHANGER = auto()  # Anybody with a seat may, but at a locked table only the owner.
    OWNER = auto()
    HINTED = auto()  # Anybody may, if the table's owner allows hints.
    AMONG_HOUSE_BOTS = auto()  # Only the one person at a table of house bots may.
    VISITOR = auto()  # Anybody may whose games and scores the host keeps.
    AMONG_OTHERS = auto()  # Anybody may, at a host that others can reach.
    ACCOUNT = auto()  # Anybody may who is signed in with an account.
    OPERATOR = auto()  # Only the one who runs the host may.


class When(Enum):
    ANY_TIME = auto()
    CONNECTED = auto()
    BETWEEN_GAMES = auto()  # Others may be in a game meanwhile, but the client must be connected.
    LEAVING = auto()  # The client must be connected. In a game, the player is asked first.
    OWN_MOVE = auto()  # Only a hint asks for this. A late move is simply dropped.
    AFTER_OWN_GAME = auto()
    AT_LEISURE = auto()  # The client must be connected, and no game with a clock waits for it.
    WITH_COACH = auto()


def refusal(model: Model, who: Who, when: When = When.ANY_TIME) -> Phrase | None:
    """Return why the player may not use such an action now, or None if they may."""
    return _wrong_person(model, who) or _wrong_time(model, when)


def between_games(model: Model) -> bool:
    """Return whether the player has no game of their own going on, and can ask for one."""
    table = model.state.table
    if table is None or model.state.name in table.at_door:
        return False
    return not model.in_own_game


def can_review(model: Model) -> bool:
    game = model.state.game
    if game is None:
        return False
    return game.ended is not None and game.seat is not None


def _wrong_person(model: Model, who: Who) -> Phrase | None:
    state, alone = model.state, model.session.config.alone
    table = state.table
    assert table
    match who:
        case Who.PLAYER | Who.TABLE_CHANGER if state.watching:
            return later("You are watching. Take a seat to play.")
        case Who.PLAYER | Who.TABLE_CHANGER if state.name in table.at_door:
            return later("Wait until {name} lets you in.", name=table.owner)
        case Who.TABLE_CHANGER if table.ladder:
            return later("The ladder's tables cannot be changed.")
        case Who.TABLE_CHANGER if table.seat is None:
            return later("Only a seated player can change the table.")
        case Who.TABLE_CHANGER if table.locked and not state.is_owner:
            return later(
                "Only {name}, the owner, can change this table, which is locked.", name=table.owner
            )
        case Who.OWNER if table.owner is None:
            return later("Only the table's owner can do that.")
        case Who.OWNER if not state.is_owner:
            return later("Only {name}, the owner, can do that.", name=table.owner)
        case Who.HINTED if table.no_hints and model.board is None:
            return later(NO_HINTS)
        case Who.AMONG_HOUSE_BOTS if not model.is_among_house_bots:
            return later("That is for playing alone, against house bots.")
        case Who.VISITOR if not model.session.config.scores_at_host:
            return later("At a terminal, use nlk history, nlk puzzle and nlk stats.")
        case Who.VISITOR if state.revision < OWN_GAMES_SINCE:
            return later(OLDER_HOST)
        case Who.AMONG_OTHERS | Who.ACCOUNT if alone:
            return later("That is for a host with other people, which `nlk join` leads to.")
        case Who.ACCOUNT if not state.has_account:
            return later("You play as a guest, so you have no devices.")
        case Who.OPERATOR if not model.session.config.hosting:
            return later("Only whoever runs the host can do that.")
    return None


def _is_solo(model: Model) -> bool:
    return model.state.table is not None and model.state.table.solo


def _wrong_time(model: Model, when: When) -> Phrase | None:
    match when:
        case When.CONNECTED | When.BETWEEN_GAMES | When.LEAVING | When.AT_LEISURE if (
            model.session.offline
        ):
            return later("Not sent: there is no connection yet.")
        case When.BETWEEN_GAMES if not between_games(model):
            return later("A game is on, and that works only between games.")
        case When.AT_LEISURE if model.learning or (model.in_own_game and not _is_solo(model)):
            return later("A game is on, and that works only between games.")
        case When.OWN_MOVE if model.shown.prompt is None:
            return later("Ask for a hint when it is your move.")
        case When.AFTER_OWN_GAME if not can_review(model):
            return later("A review is for after a game that you played.")
        case When.WITH_COACH if model.board is None:
            return later("That works only in a review.")
    return None
