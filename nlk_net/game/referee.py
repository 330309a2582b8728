"""A host's game is checked as it is played, and a false one is refused at its first wrong event.

The referee plays each move on a `Game` of its own, and expects the events that this causes. It does
not know the talon's order, so it puts each card on top of the talon as it is drawn.

A newer host may have a house rule that this version does not know, and then no move can be judged.
The referee still holds such a game to what no rule can change: a card exists once, a player who is
out stays out and is safe, and a game comes to an end.
"""

from collections import deque
from collections.abc import Sequence

from nlk_net.game.cards import in_order, pack
from nlk_net.game.events import Dealt, Drew, Ended, Event
from nlk_net.game.game import Game, phase_of
from nlk_net.game.moves import BARE_VERBS, CARD_VERBS, Move, split
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.public_state import PublicState
from nlk_net.game.replay import move_behind
from nlk_net.game.seats import dealing_order
from nlk_net.game.view import View

# No game under the known rules is this long, even if it stops just short of a stalemate each time.
MAX_EVENTS = 40_000
_MOST_MOVES = 100
_KNOWN_REASONS = ("last_holder", "draw", "stalemate")
_KNOWN_VERBS = ("give", *BARE_VERBS, *CARD_VERBS)


class Referee:
    """A referee checks each event before `state` applies it. A false deal raises `ValueError`."""

    def __init__(self, state: PublicState, *, knows_rules: bool) -> None:
        dealt = state.dealt
        if len(set(dealt.cards)) != len(dealt.cards):
            raise ValueError("a card was dealt twice")
        self._state = state
        self._game = _game_after_deal(state) if knows_rules else None
        self._expected: deque[Event] = deque()  # These events of the last move are still to come.

    def check(self, event: Event) -> None:
        """Raise `ValueError` unless this event can come next."""
        if isinstance(event, Dealt):
            return
        if isinstance(event, Ended) and event.loser in self._state.out:
            raise ValueError("the loser had gone out")
        if self._game is None:
            self._check_under_any_rules(event)
        elif isinstance(event, Ended):
            self._check_end(event)
        else:
            self._check_move(event, self._game)

    def allows(self, seat: int, legal: Sequence[Move], view: View) -> bool:
        """Return whether that seat can now be offered these moves, with this view."""
        if self._state.ended or self._expected:
            return False
        game = self._game
        if game is None:
            return self._could_be_moves(seat, legal) and self._could_be_view(seat, view)
        if game.to_move != seat:
            # Those who were asked to throw in before this seat have passed, which caused no event.
            game = game.copy()
            while game.to_move != seat:
                if "pass" not in game.legal_moves or game.play("pass"):
                    return False
        return tuple(legal) == game.legal_moves and view == game.view(seat)

    def _check_move(self, event: Event, game: Game) -> None:
        while not self._expected:
            move = move_behind(event, game)
            phase = phase_of(game)
            if isinstance(event, Drew) and isinstance(phase, PhaseOne):
                phase.talon.remove(event.card)
                phase.talon.append(event.card)
            self._expected.extend(game.play(move))
        if event != self._expected.popleft():
            raise ValueError("the move has other events")

    def _check_end(self, ended: Ended) -> None:
        is_known = ended.reason in _KNOWN_REASONS
        if not self._expected and not is_known:
            return  # The host has ended the game early, as it does for a forfeit in a contest.
        outcome = self._expected[0] if self._expected else None
        if not isinstance(outcome, Ended) or ended.loser != outcome.loser:
            raise ValueError("the game has not ended so")
        if is_known and ended.reason != outcome.reason:
            raise ValueError("the game has ended for another reason")

    def _check_under_any_rules(self, event: Event) -> None:
        state = self._state
        if len(state.events) >= MAX_EVENTS:
            raise ValueError("the game has no end")
        for field in ("seat", "to"):
            if getattr(event, field, None) in state.out:
                raise ValueError("that player is out")
        if isinstance(event, Drew) and event.card in (*state.dealt.cards, *state.draws):
            raise ValueError("that card is not in the talon")

    def _could_be_moves(self, seat: int, legal: Sequence[Move]) -> bool:
        if not 0 < len(legal) <= _MOST_MOVES or len(set(legal)) != len(legal):
            return False
        state = self._state
        hand = state.hands[seat]
        if state.trump is None:
            possible = {"draw"}
            if state.drawn or hand:  # Otherwise there is no card to place.
                possible.add("keep")
                possible.update(f"give {to}" for to, stack in enumerate(state.hands) if stack)
        else:
            possible = {"take", "pass"} if state.table else set()
            for verb in CARD_VERBS:
                possible.update(f"{verb} {card}" for card in hand)
        return all(move in possible or is_new_move(move) for move in legal)

    def _could_be_view(self, seat: int, view: View) -> bool:
        state = self._state
        hand = tuple(in_order(state.hands[seat]))
        if (view.seat, view.hand, view.counts) != (seat, hand, tuple(map(len, state.hands))):
            return False
        if state.trump is None:
            tops = tuple(stack[-1] if stack else "" for stack in state.hands)
            return (view.phase, view.trump, view.tops, view.drawn) == (1, None, tops, state.drawn)
        seats = range(len(state.names))
        if view.attacker not in seats or view.defender not in seats:
            return False
        return (view.phase, view.trump, view.table) == (2, state.trump, tuple(state.table))


def is_new_move(move: Move) -> bool:
    """Return whether the move has a verb that only a newer version knows."""
    verb, _ = split(move)
    return verb != "" and verb not in _KNOWN_VERBS


def _game_after_deal(state: PublicState) -> Game:
    dealt, players = state.dealt, len(state.names)
    deck = [dealt.cards[seat] for seat in dealing_order(dealt.dealer, players, state.rules)]
    deck += [card for card in pack(players) if card not in dealt.cards]
    return Game(deck, players=players, dealer=dealt.dealer, rules=state.rules)
