"""Checking a record against the real rules and its own shuffle."""

from nlk_client.i18n import tr
from nlk_client.records.record import BadRecord, Record
from nlk_net.game import BadRule, Game, Rules, shuffled
from nlk_net.game.events import Dealt, Drew, Ended, Event
from nlk_net.game.retracing import move_behind
from nlk_net.game.shuffle import digest


def verify(record: Record) -> int:
    """Play the game again. Returns the number of moves, or raises `BadRecord`."""
    dealt, ended = record.events[0], record.events[-1]
    assert isinstance(dealt, Dealt)
    assert isinstance(ended, Ended)
    if digest(ended.secret) != dealt.commitment:
        raise BadRecord(record.lines[-1], tr("the secret does not match the deal's commitment."))
    try:
        rules = Rules().with_options(record.header.rules)
    except BadRule:
        raise BadRecord(1, tr("this nlk does not know one of these house rules.")) from None
    deck = shuffled(ended.secret, dealt.cuts)
    game = Game(deck, players=len(dealt.names), dealer=dealt.dealer, rules=rules)
    if game.first_cards != dealt.cards:
        raise BadRecord(record.lines[0], tr("the shuffle gives other cards."))

    expected = [*record.events[:-1], Ended(ended.reason, ended.loser)]
    place, moves = 1, 0
    while place < len(expected):
        move = move_behind(expected[place], game)
        if move not in game.legal_moves:
            raise BadRecord(record.lines[place], tr("the rules do not allow this here."))
        for event in game.play(move):
            if event != expected[place]:
                raise BadRecord(record.lines[place], _fault(event, expected[place]))
            place += 1
        moves += 1
    return moves


def _fault(real: Event, recorded: Event) -> str:
    if isinstance(real, Drew) and isinstance(recorded, Drew) and real.seat == recorded.seat:
        return tr("the shuffle gives other cards.")
    return tr("the rules do not allow this here.")
