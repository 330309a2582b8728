"""A position as one line of text, as FEN is for chess. docs/bots.md describes its fields."""

from collections.abc import Iterable

from nlk_net.game.bits import bits_of, cards_in
from nlk_net.game.cards import SUITS, Card, beats, pack
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo
from nlk_net.game.rules import STANDARD, Rules, changed_options, parse_option

_MAX_LENGTH = 500


def write(phase: PhaseOne | PhaseTwo, dealer: int) -> str:
    fields: list[object]
    if isinstance(phase, PhaseOne):
        step = phase.drawn or ("draw" if phase.legal == ("draw",) else "top")
        fields = [1, "/".join(map(_join, phase.stacks)), _join(reversed(phase.talon)), step]
    else:
        hands = [
            _join(cards_in(hand)) if seat in phase.in_play else "out"
            for seat, hand in enumerate(phase.hands)
        ]
        fields = [2, "/".join(hands), _join(phase.table), phase.trump, phase.idle_bouts]
        fields += [phase.attacker, phase.defender]
    return " ".join(
        map(str, [*fields, phase.to_move, dealer, _join(changed_options(phase.rules.options()))])
    )


def read(text: str) -> tuple[PhaseOne | PhaseTwo, int, int]:
    """The phase, the number of players and the dealer. Raises `ValueError`."""
    _require(len(text) <= _MAX_LENGTH, f"it has over {_MAX_LENGTH} characters")
    fields = text.split()
    shape = fields[:1], len(fields)
    _require(shape in ((["1"], 7), (["2"], 10)), "it needs 7 fields in phase 1, or 10 in phase 2")
    _, seats, middle, *own, mover, dealer, options = fields
    rules = STANDARD.with_options(dict(map(parse_option, _split(options))))
    piles = seats.split("/")
    players, to_move = len(piles), _number(mover, len(piles))
    phase = (_phase_one if len(own) == 1 else _phase_two)(
        rules, piles, _split(middle), own, to_move
    )
    return phase, players, _number(dealer, players)


def _phase_one(
    rules: Rules, piles: list[str], talon: list[Card], own: list[str], to_move: int
) -> PhaseOne:
    stacks, drawn = list(map(_split, piles)), [] if own in (["top"], ["draw"]) else own
    cards = [card for pile in (*stacks, drawn, talon) for card in pile]
    _require(sorted(cards) == sorted(pack(len(piles))), "its cards are not the whole pack")
    _require(talon or drawn, "phase 1 needs a card to draw or to place")
    _require(all(stacks[:to_move] + stacks[to_move + 1 :]), "only the mover's stack can be empty")
    phase = PhaseOne(rules, stacks, (drawn + talon)[::-1], to_move)
    if drawn:
        phase.play("draw")
    elif own == ["draw"]:
        phase.legal = ("draw",)
    return phase


def _phase_two(
    rules: Rules, piles: list[str], table: list[Card], own: list[str], to_move: int
) -> PhaseTwo:
    trump, players = own[0], len(piles)
    attacker, defender = (_number(seat, players) for seat in own[2:])
    hands = [[] if pile == "out" else _split(pile) for pile in piles]
    cards = [card for pile in (*hands, table) for card in pile]
    _require(len(set(cards) & set(pack(players))) == len(cards), "a card is doubled or unknown")
    _require(trump in SUITS, "trumps must be C, D, H or S")
    pairs = zip(table[::2], table[1::2], strict=False)
    _require(all(beats(high, low, trump) for low, high in pairs), "a card on the table is unbeaten")
    _require(table or "-" not in piles, "between bouts, a player with no cards is `out`")

    out = [seat for seat, pile in enumerate(piles) if pile == "out"]
    phase = PhaseTwo(rules, hands, trump, attacker, out)
    phase.idle_bouts = _number(own[1], STALEMATE_BOUTS + 1)
    if len(phase.in_play) < 2 and not table:  # the game is over, and the seats mean nothing
        phase.attacker, phase.defender, phase.to_move = attacker, defender, to_move
        return phase
    _require(phase.in_play[:2] == [attacker, defender], "the defender must follow the attacker")
    phase.next_bout()
    if table:
        # Lay the last card again, and let those who were asked before the mover pass.
        *before, last = table
        phase.table, phase.to_move = tuple(before), defender if len(before) % 2 else attacker
        phase.ranks = bits_of(c for c in pack(players) if any(c[:-1] == t[:-1] for t in before))
        phase.hands[phase.to_move] |= bits_of([last])
        phase.play(f"throw {last}")
        while phase.to_move != to_move and "pass" in phase.legal:
            phase.play("pass")
    _require(phase.to_move == to_move and list(phase.table) == table, "that seat cannot be to move")
    _require(not (table and phase.outcome), "a game cannot end in a bout")
    return phase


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
