"""Events, told in short sentences."""

from nlk_client.i18n import tr
from nlk_client.state.client import Verdict
from nlk_client.state.game import GameState
from nlk_client.text.names import player_name
from nlk_client.text.style import Style
from nlk_net.game import events
from nlk_net.game.cards import SUIT
from nlk_net.game.phase_two import STALEMATE_BOUTS
from nlk_net.game.record import Record
from nlk_net.text import mark

# Each event has a sentence about somebody else and one about the reader. They are whole sentences,
# because languages differ in all of the parts.
_SENTENCES: dict[type, tuple[str, str]] = {
    events.Dealt: (
        mark("{name} deals. Phase one: remember who gets which card."),
        mark("You deal. Phase one: remember who gets which card."),
    ),
    events.Drew: (mark("{name} draws {cards}."), mark("You draw {cards}.")),
    events.Kept: (mark("{name} keeps {cards}."), mark("You keep {cards}.")),
    events.Gave: (mark("{name} gives {cards} to {to}."), mark("You give {cards} to {to}.")),
    events.Trump: (
        mark("Phase two: shed your cards. Trumps are {suit}. {name} attacks first."),
        mark("Phase two: shed your cards. Trumps are {suit}. You attack first."),
    ),
    events.Led: (mark("{name} attacks {to} with {cards}."), mark("You attack {to} with {cards}.")),
    events.Beat: (mark("{name} beats it with {cards}."), mark("You beat it with {cards}.")),
    events.Threw: (mark("{name} throws in {cards}."), mark("You throw in {cards}.")),
    events.Took: (mark("{name} takes {cards}."), mark("You take {cards}.")),
    events.Out: (mark("{name} is out."), mark("You are out, and safe!")),
}
_DONE_TO_THE_READER = {
    events.Gave: mark("{name} gives {cards} to you."),
    events.Led: mark("{name} attacks you with {cards}."),
}
_VERDICTS = {
    Verdict.FAIR: mark("The shuffle checks out."),
    Verdict.WRONG_SECRET: mark(
        "WARNING: the shuffle check failed: the host revealed another secret than it had "
        "committed to."
    ),
    Verdict.SECRET_CHANGED: mark(
        "WARNING: the shuffle check failed: the host changed its secret after your cut."
    ),
    Verdict.CUT_IGNORED: mark("WARNING: the shuffle check failed: the host did not use your cut."),
    Verdict.WRONG_CARDS: mark(
        "WARNING: the shuffle check failed: the cards did not come in the shuffled order."
    ),
}


def narrate(event: events.Event, game: GameState, style: Style) -> str:
    """Return the sentence for an event that `game` has already applied."""
    if isinstance(event, events.Ended):
        return tr("Game over. {result}", result=result(game, style))
    if isinstance(event, events.Discarded):
        return tr("Discarded: {cards}.", cards=style.cards(event.cards))
    seat = event.dealer if isinstance(event, events.Dealt) else event.seat
    about_another, about_the_reader = _SENTENCES[type(event)]
    sentence = about_the_reader if seat == game.seat else about_another
    values = {"name": player_name(game.names[seat])}
    if isinstance(event, events.Gave | events.Led):
        values["to"] = player_name(game.names[event.to])
        if event.to == game.seat:
            sentence = _DONE_TO_THE_READER[type(event)]
    if isinstance(event, events.Trump):
        values["suit"] = style.suit(SUIT[event.card])
    elif isinstance(event, events.Took):
        values["cards"] = style.cards(event.cards)
    elif not isinstance(event, events.Dealt | events.Out):
        values["cards"] = style.card(event.card)
    return tr(sentence, **values)


def result(game: GameState, style: Style) -> str:
    """Return who lost a finished game and with which cards, or why nobody did."""
    assert game.ended
    loser = game.ended.loser
    if loser is not None:
        cards = style.cards(game.sorted_hand(loser))
        if loser == game.seat:
            return tr("You lose, left with {cards}.", cards=cards)
        return tr(
            "{name} loses, left with {cards}.", name=player_name(game.names[loser]), cards=cards
        )
    if game.ended.reason == "draw":
        return tr("A draw: the last players went out together.")
    if game.ended.reason == "stalemate":
        return tr("A stalemate: {n} bouts changed nothing, so nobody loses.", n=STALEMATE_BOUTS)
    return tr("Nobody loses.")


def order_out(game: GameState) -> str:
    """Return the order in which the players went out, or "" if none has."""
    if not game.out:
        return ""
    names = [tr("you") if seat == game.seat else player_name(game.names[seat]) for seat in game.out]
    return tr("Went out, first to last: {names}.", names=", ".join(names))


def headline(game: GameState) -> str:
    """Return who lost a finished game, in the fewest words."""
    assert game.ended
    return _who_lost(game.ended.loser, game.seat, game.names)


def saved_headline(record: Record) -> str:
    """Return who lost a saved game, or else what is known of it, in the fewest words."""
    if record.ended:
        return _who_lost(record.ended.loser, record.header.seat, record.dealt.names)
    return tr("You went out.") if record.has_result else tr("No result yet.")


def _who_lost(loser: int | None, own_seat: int | None, names: tuple[str, ...]) -> str:
    if loser is None:
        return tr("Nobody loses.")
    if loser == own_seat:
        return tr("You lose.")
    return tr("{name} loses.", name=player_name(names[loser]))


def unfinished_note(record: Record) -> str:
    """Return what is said after the last move of an unfinished record."""
    return tr(
        "The record stops here, before the game's end. {result}", result=saved_headline(record)
    )


def shuffle_report(verdict: Verdict) -> str:
    return tr(_VERDICTS[verdict])
