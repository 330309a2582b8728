"""Phase one on bit sets.

A stack is the set of its cards, which becomes the hand in phase two. Its order is a chain: the
position knows each stack's top card, and for each card the one under it.

A move is a number. Below `DRAW_OR_KEEP` it is the seat that is given a card. The legal moves are a
set with one bit for each such number, so the `normal` bot's move is the lowest bit here too.
"""

from dataclasses import dataclass, field

from nlk_net.game.bitwise import NumbersByCard, NumbersBySeat, SetsBySeat
from nlk_net.game.bitwise.phase_two import BitPhaseTwo
from nlk_net.game.cards import ACE, CARDS, MAX_PLAYERS, SUITS, lowest_rank, pack
from nlk_net.game.rules import Rules
from nlk_net.game.seats import phase_one_step, phase_two_step

DRAW_OR_KEEP = MAX_PLAYERS  # It keeps the drawn card if there is one, and otherwise it draws.
NO_CARD = -1
_SUITS = len(SUITS)  # A card's number, divided by this, gives its rank and leaves its suit.


@dataclass(frozen=True, slots=True)
class StackRules:
    """The house rules and the size of the table, in the form that phase one needs."""

    players: int
    pack_size: int
    lowest_rank: int
    must_give: bool
    many_gifts: bool
    ace_wraps: bool
    phase_one_step: int
    phase_two_step: int


def stack_rules(rules: Rules, players: int) -> StackRules:
    return StackRules(
        players=players,
        pack_size=len(pack(players)),
        lowest_rank=lowest_rank(players),
        must_give=rules.giving == "must",
        many_gifts=rules.stack_gifts == "many",
        ace_wraps=rules.ace_wraps,
        phase_one_step=phase_one_step(rules),
        phase_two_step=phase_two_step(rules),
    )


@dataclass(slots=True)
class BitPhaseOne:
    """A position of phase one. Give it a deck, and then call `deal`."""

    deck: NumbersByCard  # The top card comes first.
    dealer: int
    cards_used: int = 0  # The rest of the deck is the talon.
    stacks: SetsBySeat = field(default_factory=lambda: [0] * MAX_PLAYERS)
    tops: NumbersBySeat = field(default_factory=lambda: [NO_CARD] * MAX_PLAYERS)
    under: NumbersByCard = field(default_factory=lambda: [NO_CARD] * len(CARDS))
    to_move: int = 0
    drawn: int = NO_CARD
    may_give_top: bool = True  # It is true while the mover can give from their own stack.


def deal(rules: StackRules, position: BitPhaseOne) -> None:
    """Start a game by giving each player one card from the deck."""
    for place in range(rules.players):
        seat = (position.dealer + (place + 1) * rules.phase_two_step) % rules.players
        position.stacks[seat] = 0
        position.tops[seat] = NO_CARD
        _push(position, seat, position.deck[place])
    position.cards_used = rules.players
    position.to_move = (position.dealer + rules.phase_two_step) % rules.players
    position.drawn = NO_CARD
    position.may_give_top = True


def legal_moves(rules: StackRules, position: BitPhaseOne) -> int:
    """Return the set of legal moves."""
    card = position.drawn
    if card == NO_CARD and position.may_give_top:
        card = position.tops[position.to_move]
    # The talon's last card is always kept.
    if card == NO_CARD or position.cards_used == rules.pack_size:
        return 1 << DRAW_OR_KEEP

    rank = card // _SUITS
    rank_below = ACE if rules.ace_wraps and rank == rules.lowest_rank else rank - 1
    gifts = 0
    for seat in range(rules.players):
        top = position.tops[seat]
        if seat != position.to_move and top != NO_CARD and top // _SUITS == rank_below:
            gifts |= 1 << seat
    if gifts and rules.must_give:
        return gifts
    return gifts | 1 << DRAW_OR_KEEP


def play(rules: StackRules, position: BitPhaseOne, move: int) -> None:
    """Make a legal move."""
    seat = position.to_move
    card = position.drawn
    position.drawn = NO_CARD
    if move == DRAW_OR_KEEP and card == NO_CARD:
        position.drawn = position.deck[position.cards_used]
        position.cards_used += 1
    elif move == DRAW_OR_KEEP:
        _push(position, seat, card)
        position.may_give_top = True
        if not is_over(rules, position):
            position.to_move = (seat + rules.phase_one_step) % rules.players
    elif card == NO_CARD:
        _push(position, move, _pop(position, seat))
        position.may_give_top = rules.many_gifts
    else:
        _push(position, move, card)
        position.may_give_top = False


def is_over(rules: StackRules, position: BitPhaseOne) -> bool:
    """Return whether the talon's last card has been kept."""
    return position.cards_used == rules.pack_size and position.drawn == NO_CARD


def trump_of(rules: StackRules, position: BitPhaseOne) -> int:
    """Return the trumps of this deal, as a place in `SUITS`."""
    return position.deck[rules.pack_size - 1] % _SUITS


def start_phase_two(rules: StackRules, first: BitPhaseOne, second: BitPhaseTwo) -> None:
    """Set `second` to the position that follows `first`, which is over."""
    for seat in range(rules.players):
        second.hands[seat] = first.stacks[seat]
        second.next_seat[seat] = (seat + rules.phase_two_step) % rules.players
    second.players = second.holders = rules.players
    second.table_limit = 2 * rules.players
    second.attacker = first.to_move
    second.idle_bouts = second.outs = 0
    second.attack = second.beaten = second.ranks = 0
    second.somebody_is_out = False


def _push(position: BitPhaseOne, seat: int, card: int) -> None:
    position.stacks[seat] |= 1 << card
    position.under[card] = position.tops[seat]
    position.tops[seat] = card


def _pop(position: BitPhaseOne, seat: int) -> int:
    card = position.tops[seat]
    position.stacks[seat] ^= 1 << card
    position.tops[seat] = position.under[card]
    return card
