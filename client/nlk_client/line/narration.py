"""Events, told in short sentences."""

from typing import assert_never

from nlk_client.fairness import Verdict
from nlk_client.game_state import GameState
from nlk_client.style import Style, flow
from nlk_net.game import events
from nlk_net.game.cards import SUIT
from nlk_net.game.phase_two import STALEMATE_BOUTS

_CHEATS = {
    Verdict.WRONG_SECRET: "the host revealed another secret than it had committed to",
    Verdict.SECRET_CHANGED: "the host changed its secret after your cut",
    Verdict.CUT_IGNORED: "the host did not use your cut",
    Verdict.WRONG_CARDS: "the cards did not come in the shuffled order",
}


def narrate(event: events.Event, game: GameState, style: Style) -> list[str]:
    """Tell an event that `game` has already applied."""

    def whom(seat: int) -> str:
        return "you" if seat == game.seat else game.names[seat]

    def does(seat: int, verb: str) -> str:
        return f"You {verb}" if seat == game.seat else f"{game.names[seat]} {verb}s"

    show = style.card
    match event:
        case events.Dealt(dealer=dealer, cards=cards):
            dealt = [f"{whom(seat)} {show(card)}" for seat, card in enumerate(cards)]
            return [
                "",
                f"{does(dealer, 'deal')}. Phase one: remember who gets which card.",
                *flow("First cards: ", dealt, ", "),
            ]
        case events.Drew(seat, card):
            return [f"{does(seat, 'draw')} {show(card)}."]
        case events.Kept(seat, card):
            return [f"{does(seat, 'keep')} {show(card)}."]
        case events.Gave(seat, to, card):
            return [f"{does(seat, 'give')} {show(card)} to {whom(to)}."]
        case events.Trump(seat, card):
            trumps = f"Trumps are {style.suit(SUIT[card])}."
            return ["", f"Phase two: shed your cards. {trumps} {does(seat, 'attack')} first."]
        case events.Led(seat, to, card):
            return [f"{does(seat, 'attack')} {whom(to)} with {show(card)}."]
        case events.Beat(seat, card):
            return [f"{does(seat, 'beat')} it with {show(card)}."]
        case events.Threw(seat, card):
            return [f"{does(seat, 'throw')} in {show(card)}."]
        case events.Took(seat, cards):
            return [f"{does(seat, 'take')} {style.cards(cards)}."]
        case events.Discarded(cards):
            return [f"Discarded: {style.cards(cards)}."]
        case events.Out(seat):
            you = seat == game.seat
            return ["You are out, and safe!" if you else f"{game.names[seat]} is out."]
        case events.Ended():
            return ["", f"Game over. {result(game, style)}"]
        case _:
            assert_never(event)


def result(game: GameState, style: Style) -> str:
    assert game.ended
    loser = game.ended.loser
    if loser is not None:
        loses = "You lose" if loser == game.seat else f"{game.names[loser]} loses"
        return f"{loses}, left with {style.cards(game.hands[loser])}."
    if game.ended.reason == "draw":
        return "A draw: the last players went out together."
    if game.ended.reason == "stalemate":
        return f"A stalemate: {STALEMATE_BOUTS} bouts changed nothing, so nobody loses."
    return "Nobody loses."


def shuffle_report(verdict: Verdict) -> str:
    if verdict is Verdict.FAIR:
        return "The shuffle checks out."
    return f"WARNING: the shuffle check failed: {_CHEATS[verdict]}."
