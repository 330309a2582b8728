"""A position as one line of text, as FEN is for chess. docs/bots.md describes its fields."""

import re
from collections.abc import Iterable
from itertools import chain

from nlk_net.game.bits import BIT, OF_RANK, cards_in
from nlk_net.game.cards import SUITS, Card, beats, pack
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo
from nlk_net.game.rules import STANDARD, Rules, changed_options, parse_option

_MAX_LENGTH = 500
_FIELDS_BY_PHASE = {"1": 7, "2": 10}
_SUIT_LETTERS = str.maketrans("♣♦♥♠", "CDHS", "\ufe0f")
_WORD = re.compile("OUT|TOP|DRAW")


def write(phase: PhaseOne | PhaseTwo, dealer: int) -> str:
    fields = _write_phase_one(phase) if isinstance(phase, PhaseOne) else _write_phase_two(phase)
    options = _join(changed_options(phase.rules.options()))
    return " ".join([*fields, str(phase.to_move), str(dealer), options])


def _write_phase_one(phase: PhaseOne) -> list[str]:
    if phase.drawn:
        step = phase.drawn
    elif phase.legal == ("draw",):
        step = "draw"
    else:
        step = "top"
    return ["1", "/".join(map(_join, phase.stacks)), _join(reversed(phase.talon)), step]


def _write_phase_two(phase: PhaseTwo) -> list[str]:
    hands = [
        _join(cards_in(hand)) if seat in phase.in_play else "out"
        for seat, hand in enumerate(phase.hands)
    ]
    numbers = map(str, (phase.idle_bouts, phase.attacker, phase.defender))
    return ["2", "/".join(hands), _join(phase.table), phase.trump, *numbers]


def read(text: str) -> tuple[PhaseOne | PhaseTwo, int, int]:
    """Return the phase, the number of players and the dealer. Raises `ValueError`."""
    _require(len(text) <= _MAX_LENGTH, f"it has over {_MAX_LENGTH} characters")
    fields = text.removeprefix("\ufeff").translate(_SUIT_LETTERS).split()
    # Cards are in capitals, and the words and the house rules are not.
    fields = [_WORD.sub(lambda word: word[0].lower(), field.upper()) for field in fields[:-1]] + [
        field.lower() for field in fields[-1:]
    ]
    _require(
        fields and len(fields) == _FIELDS_BY_PHASE.get(fields[0]),
        "it needs 7 fields in phase 1, or 10 in phase 2",
    )
    phase_number, seats, middle, *details, mover, dealer, options = fields
    rules = STANDARD.with_options(dict(map(parse_option, _split(options))))
    piles = seats.split("/")
    players = len(piles)
    to_move = _number(mover, players)
    phase: PhaseOne | PhaseTwo
    if phase_number == "1":
        phase = _read_phase_one(rules, piles, _split(middle), details[0], to_move)
    else:
        phase = _read_phase_two(rules, piles, _split(middle), details, to_move)
    return phase, players, _number(dealer, players)


def _read_phase_one(
    rules: Rules, piles: list[str], talon: list[Card], step: str, to_move: int
) -> PhaseOne:
    stacks = [_split(pile) for pile in piles]
    has_drawn = step not in ("top", "draw")
    if has_drawn:
        talon = [step, *talon]  # The card is put back, to be drawn again below.
    cards = chain(talon, *stacks)
    _require(sorted(cards) == sorted(pack(len(piles))), "its cards are not the whole pack")
    _require(talon, "phase 1 needs a card to draw or to place")
    _require(all(stacks[:to_move] + stacks[to_move + 1 :]), "only the mover's stack can be empty")
    phase = PhaseOne(rules, stacks, talon[::-1], to_move)
    if has_drawn:
        phase.play("draw")
    elif step == "draw":
        phase.legal = ("draw",)
    return phase


def _read_phase_two(
    rules: Rules, piles: list[str], table: list[Card], details: list[str], to_move: int
) -> PhaseTwo:
    players = len(piles)
    trump, idle_bouts = details[:2]
    attacker, defender = (_number(seat, players) for seat in details[2:])
    hands = [[] if pile == "out" else _split(pile) for pile in piles]
    cards = list(chain(table, *hands))
    _require(len(set(cards) & set(pack(players))) == len(cards), "a card is doubled or unknown")
    _require(trump in SUITS, "trumps must be C, D, H or S")
    pairs = zip(table[::2], table[1::2], strict=False)
    _require(all(beats(high, low, trump) for low, high in pairs), "a card on the table is unbeaten")
    _require(table or "-" not in piles, "between bouts, a player with no cards is `out`")

    out = [seat for seat, pile in enumerate(piles) if pile == "out"]
    phase = PhaseTwo(rules, hands, trump, attacker, out)
    phase.idle_bouts = _number(idle_bouts, STALEMATE_BOUTS + 1)
    if len(phase.in_play) < 2 and not table:  # The game is over, and the seats mean nothing.
        phase.attacker, phase.defender, phase.to_move = attacker, defender, to_move
        return phase
    _require(phase.in_play[:2] == [attacker, defender], "the defender must follow the attacker")
    phase.next_bout()
    if table:
        _lay_table(phase, table, to_move)
    _require(phase.to_move == to_move and list(phase.table) == table, "that seat cannot be to move")
    _require(not (table and phase.outcome), "a game cannot end in a bout")
    return phase


def _lay_table(phase: PhaseTwo, table: list[Card], to_move: int) -> None:
    """Put these cards on the table. The last one is played, so that the rules say what follows."""
    *earlier, last = table
    phase.table = tuple(earlier)
    for card in earlier:
        phase.ranks |= OF_RANK[card]
    phase.to_move = phase.defender if len(earlier) % 2 == 1 else phase.attacker
    phase.hands[phase.to_move] |= BIT[last]
    phase.play(f"throw {last}")  # Any verb would do, since `play` looks only at the card.
    # Those who were asked to throw in before the mover have passed.
    while phase.to_move != to_move and "pass" in phase.legal:
        phase.play("pass")


def _join(words: Iterable[str]) -> str:
    return ",".join(words) or "-"


def _split(field: str) -> list[str]:
    return [] if field == "-" else field.split(",")


def _number(field: str, end: int) -> int:
    _require(field in map(str, range(end)), f"{field!r} is not a number from 0 to {end - 1}")
    return int(field)


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"This is no position: {fault}.")
