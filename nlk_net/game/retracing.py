"""From a game's public events back to the game."""

from collections.abc import Iterator, Sequence
from random import Random

from nlk_net.game.cards import pack
from nlk_net.game.events import Beat, Dealt, Drew, Event, Gave, Kept, Led, Threw, Took
from nlk_net.game.game import Game
from nlk_net.game.moves import Move
from nlk_net.game.rules import Rules
from nlk_net.game.seats import dealing_order

_BARE_MOVES: dict[type, Move] = {Drew: "draw", Kept: "keep", Took: "take"}


def dealt_again(events: Sequence[Event], rules: Rules, random: Random) -> Game:
    """The game at its deal. The cards that `events` do not show are in a random order."""
    if not (events and isinstance(dealt := events[0], Dealt)):
        raise ValueError("the events do not begin with a deal")
    players = len(dealt.cards)
    seen = [dealt.cards[seat] for seat in dealing_order(dealt.dealer, players, rules)]
    seen += [event.card for event in events if isinstance(event, Drew)]
    unseen = [card for card in pack(players) if card not in seen]
    random.shuffle(unseen)
    return Game(seen + unseen, players=players, dealer=dealt.dealer, rules=rules)


def retrace(game: Game, events: Sequence[Event], seat: int) -> Iterator[tuple[Move, int]]:
    """Play a game from its deal to the turn of `seat` that follows `events`.

    Yields each move before it is made, and how many events came before it. Raises `ValueError`.
    """
    place = 1
    while place < len(events):
        move = move_behind(events[place], game)
        yield move, place
        place += len(game.play(move))
    # Those who were asked before this seat have passed, unseen.
    while game.to_move != seat:
        yield "pass", place
        game.play("pass")


def move_behind(event: Event, game: Game) -> Move:
    """A pass causes no event of its own, so it is whatever is not this player's throw."""
    if "pass" in game.legal_moves and not (isinstance(event, Threw) and event.seat == game.to_move):
        return "pass"
    match event:
        case Gave(to=to):
            return f"give {to}"
        case Led(card=card):
            return f"lead {card}"
        case Beat(card=card):
            return f"beat {card}"
        case Threw(card=card):
            return f"throw {card}"
    return _BARE_MOVES.get(type(event), "")
