"""The turns of a game that nobody should miss: trumps, going out, and the end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from nlk_client.i18n import Phrase, Words, later
from nlk_client.state.game import GameState
from nlk_client.text.names import named
from nlk_client.text.narration import headline
from nlk_client.text.style import SUIT_NAMES
from nlk_net.game import Card, events
from nlk_net.game.cards import SUIT

MomentKind: TypeAlias = Literal["trumps", "safe", "lost", "over"]


@dataclass(frozen=True, eq=False)
class Moment:
    kind: MomentKind
    title: Words
    text: Words = ""
    card: Card | None = None


def moment_in(happened: Sequence[events.Event], game: GameState) -> Moment | None:
    """Return the moment that these events make for the player, or None. `game` has applied them."""
    for event in happened:
        if isinstance(event, events.Trump):
            return _trumps(event, game)
        # Whoever goes out last hears of that, and the table then shows who has lost.
        if isinstance(event, events.Out) and event.seat == game.seat:
            return Moment("safe", later("You are out, and safe!"), _place(game))
        if isinstance(event, events.Ended):
            return _ending(event, game)
    return None


def _trumps(event: events.Trump, game: GameState) -> Moment:
    title = later("Trumps: {suit}.", suit=later(SUIT_NAMES[SUIT[event.card]]))
    if event.seat == game.seat:
        return Moment("trumps", title, later("You attack first."), event.card)
    text = later("{name} attacks first.", name=named(game.names[event.seat]))
    return Moment("trumps", title, text, event.card)


def _place(game: GameState) -> Phrase:
    assert game.seat is not None
    return later("No. {n} of {players}", n=game.out.index(game.seat) + 1, players=len(game.names))


def _ending(event: events.Ended, game: GameState) -> Moment:
    if event.loser is not None and event.loser == game.seat:
        return Moment("lost", later("You lose."), later("You were the last to hold cards."))
    return Moment("over", Phrase(headline, game))
