"""Choosing the facts in which a better move differs from the one that was played.

Each idea of the game is a function of the two moves. It gives a reason for each if the better move
really is the better one in that respect, and otherwise None. The ideas about this bout and about
the cards that are kept are certain. Those that follow the likely lines come last in a reason,
since all that follows a line is about its end.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, TypeAlias

from nlk_net.bots.reasons import facts
from nlk_net.bots.reasons.facts import Reason, Reasons, cards_named
from nlk_net.bots.reasons.outlook import Outlook
from nlk_net.game import Card, Game, Move
from nlk_net.game.bits import cards_in
from nlk_net.game.cards import RANK, SUIT, beats
from nlk_net.game.game import phase_of
from nlk_net.game.moves import split
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.seats import phase_two_step

# A line with more moves is only summed up.
_MOVES_TOLD_ALONE = 6
_MOVES_TOLD_BESIDE = 4
_FEW_CARDS = 5  # In a larger hand, one set of a rank matters little.

Idea: TypeAlias = Callable[[Outlook, Outlook], Reasons | None]


def contrast(game: Game, played: Sequence[Move], better: Sequence[Move]) -> Reasons:
    """Return why one move is worse than another. Each is given with its likely line after it."""
    phase = phase_of(game)
    if isinstance(phase, PhaseOne):
        return Reasons(_in_phase_one(phase, played[0]), _in_phase_one(phase, better[0]))
    worse, good = Outlook(phase, played), Outlook(phase, better)
    in_this_bout = _first(_IN_THIS_BOUT, worse, good)
    in_the_hand = _first(_IN_THE_HAND, worse, good)
    if in_this_bout and in_the_hand and len(in_this_bout.played) > 1:
        in_the_hand = None
    parts = [part for part in (in_this_bout, in_the_hand) if part]
    ending = _how_it_ends(worse, good, _MOVES_TOLD_BESIDE if parts else _MOVES_TOLD_ALONE)
    is_shown = ending and _is_told(ending.played) and _is_told(ending.better)
    if not (parts and ending) and not is_shown:
        if next_bout := _getting_the_lead(worse, good):
            parts.append(next_bout)
        elif not parts and good.use_of(worse.card):
            parts.append(Reasons((), _kept(good, worse)))
        elif not parts:
            parts.append(Reasons(worse.to_next_bout(), good.to_next_bout()))
        ending = _how_it_ends(worse, good, 0)
    if ending:
        parts.append(ending)
    reasons = Reasons(
        _without_repeats([fact for part in parts for fact in part.played]),
        _without_repeats([fact for part in parts for fact in part.better]),
    )
    return Reasons(
        reasons.played or _plain(worse, good),
        reasons.better if reasons.better not in ((), reasons.played) else _plain(good, worse),
    )


def advantage(
    game: Game, move: Sequence[Move], rival: Sequence[Move], visible: Collection[Card] | None
) -> Reason:
    """Return what speaks for a move against a rival. Each is given with its likely line.

    It has only what is certain. With `visible`, it names no other cards than those.
    """
    phase = phase_of(game)
    if isinstance(phase, PhaseOne):
        return _in_phase_one(phase, move[0])
    worse, good = Outlook(phase, rival), Outlook(phase, move)

    def may_be_told(reason: Reason) -> bool:
        return visible is None or all(cards_named(fact) <= set(visible) for fact in reason)

    found: list[facts.Fact] = []
    for ideas in (_IN_THIS_BOUT, _IN_THE_HAND):
        reasons = (idea(worse, good) for idea in ideas)
        found += next((each.better for each in reasons if each and may_be_told(each.better)), ())
    if found[:1] == [facts.TakesInTime(worse.card)]:
        found = found[:1]  # It has said which card stays.
    for reason in (found, good.needs_trump(), _good_at_once(good), _kept(good, worse)):
        if reason and may_be_told(tuple(reason)):
            return tuple(reason)
    return ()


def _first(ideas: Sequence[Idea], worse: Outlook, good: Outlook) -> Reasons | None:
    return next((reasons for idea in ideas if (reasons := idea(worse, good))), None)


def _without_repeats(reason: list[facts.Fact]) -> Reason:
    """Leave out what happens in a line if an earlier fact has said that it can."""
    threats = [fact.card for fact in reason if isinstance(fact, facts.UnbeatableThrowIn)]
    kept = [(fact.card, fact.threat) for fact in reason if isinstance(fact, facts.KeepsAnswer)]

    def is_repeat(fact: facts.Fact) -> bool:
        if isinstance(fact, facts.BeatsLater):
            return (fact.card, fact.attack) in kept
        return isinstance(fact, facts.TakesLater) and fact.card in threats

    return tuple(fact for fact in reason if not is_repeat(fact))


def _in_phase_one(phase: PhaseOne, move: Move) -> Reason:
    seat = phase.to_move
    card = phase.drawn or phase.stacks[seat][-1]
    verb, target = split(move)
    if verb != "give":
        return (facts.Stays(card, len(phase.stacks[seat]) + (1 if phase.drawn else 0)),)
    to, step, players = int(target), phase_two_step(phase.rules), len(phase.stacks)
    role: Literal["attacker", "defender", "neither"] = "neither"
    if to == (seat - step) % players:
        role = "attacker"
    elif to == (seat + step) % players:
        role = "defender"
    return (facts.Gift(to, card, len(phase.stacks[to]) + 1, role),)


def _plain(move: Outlook, other: Outlook) -> Reason:
    """Return something that is true of this move and not of the other."""
    return _kept(move, other) or move.at_once() or (facts.Keeps(move.hand[0]),)


def _kept(move: Outlook, other: Outlook) -> Reason:
    return (facts.Keeps(other.card),) if other.card else ()


def _good_at_once(move: Outlook) -> Reason:
    good = (facts.LastCard, facts.CannotBeat, facts.ForcesTake, facts.NoThrowIn, facts.HoldsBout)
    return tuple(fact for fact in move.at_once() if isinstance(fact, good))


# These ideas are about what can be forced in this bout.


def _getting_out(worse: Outlook, good: Outlook) -> Reasons | None:
    if good.fewest_cards != 0 or not worse.fewest_cards:
        return None
    out = facts.GoesOut(good.seat) if good.hand else facts.LastCard()
    return Reasons((*worse.at_once(), facts.EndsWithAtLeast(worse.fewest_cards)), (out,))


def _letting_another_out(worse: Outlook, good: Outlook) -> Reasons | None:
    for seat in worse.before.in_play:
        if seat == worse.seat or not worse.before.hands[seat]:
            continue
        if worse.bout.goes_out(seat) and good.bout.keeps_in(good.seat, seat):
            how = _good_at_once(good)
            if good.verb == "take":
                how = (facts.TakesInTime(worse.card),)
            return Reasons((*worse.at_once(), facts.GoesOut(seat)), (*how, facts.KeptIn(seat)))
    return None


def _opening_a_rank(worse: Outlook, good: Outlook) -> Reasons | None:
    """The played card lets the others throw in until the player has to take."""
    if worse.verb != "beat" or worse.holds_bout is not False or not worse.at_once():
        return None
    if worse.line_has_no_take:
        return None  # The others have something better, so that is not what is wrong.
    if good.verb == "take":
        return Reasons(worse.at_once(), (facts.TakesInTime(worse.card),))
    return Reasons(worse.at_once(), good.at_once()) if good.holds_bout else None


def _taking_for_nothing(worse: Outlook, good: Outlook) -> Reasons | None:
    if worse.verb == "take" and good.holds_bout:
        return Reasons(worse.at_once(), good.at_once())
    return None


def _making_the_defender_take(worse: Outlook, good: Outlook) -> Reasons | None:
    if not good.forces_take or worse.forces_take is not False:
        return None
    allowed = worse.at_once()
    if worse.holds_bout and (worse.verb == "pass" or worse.position.hands[worse.before.defender]):
        allowed += (facts.HoldsBout(worse.before.defender),)
    return Reasons(allowed, good.at_once())


def _shedding_more(worse: Outlook, good: Outlook) -> Reasons | None:
    if not worse.fewest_cards or not good.fewest_cards or good.fewest_cards >= worse.fewest_cards:
        return None
    taken = worse.at_once() if worse.verb == "take" else ()
    return Reasons(
        (*taken, facts.EndsWithAtLeast(worse.fewest_cards)),
        (facts.EndsWithAtMost(good.fewest_cards),),
    )


_IN_THIS_BOUT: tuple[Idea, ...] = (
    _getting_out,
    _letting_another_out,
    _opening_a_rank,
    _taking_for_nothing,
    _making_the_defender_take,
    _shedding_more,
)


# These ideas are about the cards that stay in the hand.


def _keeping_the_last_answer(worse: Outlook, good: Outlook) -> Reasons | None:
    if not worse.card or not worse.hand:
        return None
    before = worse.before
    place = before.in_play.index(worse.seat)
    attacker = before.in_play[place - 1]
    taken_later = [take.card for take in worse.forced_takes()]
    threats = [
        (seat, card)
        for seat in before.in_play
        for card in cards_in(before.hands[seat])
        if seat != worse.seat
        and beats(worse.card, card, before.trump)
        and not worse.can_beat(card)
        # Only the player's own attacker can lead it, so another's card counts only if it comes.
        and (seat == attacker or card in taken_later)
    ]
    if not threats:
        return None
    seat, threat = min(
        threats, key=lambda each: (each[1] not in taken_later, SUIT[each[1]] != SUIT[worse.card])
    )
    return Reasons(
        (facts.SpendsAnswer(worse.card, seat, threat),),
        (facts.KeepsAnswer(worse.card, seat, threat),),
    )


def _saving_a_trump(worse: Outlook, good: Outlook) -> Reasons | None:
    if not worse.card or not worse.is_trump(worse.card):
        return None
    if good.card and beats(good.card, worse.card, worse.before.trump):
        return None
    left = sum(map(worse.is_trump, worse.hand))
    return Reasons((facts.SpendsTrump(worse.card, left),), (facts.KeepsTrump(worse.card),))


def _shedding_a_weak_card(worse: Outlook, good: Outlook) -> Reasons | None:
    if not good.card or not good.is_weak(good.card) or (worse.card and worse.is_weak(worse.card)):
        return None
    return Reasons((facts.KeepsWeakCard(good.card),), (facts.ShedsWeakCard(good.card),))


def _having_a_follow_up(worse: Outlook, good: Outlook) -> Reasons | None:
    dead_ends = [answer for answer, cards in worse.follow_ups().items() if not cards]
    choices = list(good.follow_ups().values())
    sure = [card for card in good.hand if choices and all(card in cards for cards in choices)]
    if not dead_ends or not sure:
        return None
    defender = worse.before.defender
    return Reasons(
        (facts.NoFollowUp(defender, dead_ends[0]),), (facts.FollowsUp(defender, sure[0]),)
    )


def _keeping_a_set(worse: Outlook, good: Outlook) -> Reasons | None:
    if not worse.card or len(good.hand) > _FEW_CARDS:
        return None
    pair = tuple(card for card in good.hand if RANK[card] == RANK[worse.card])
    others = [card for card in worse.hand if RANK[card] == RANK[worse.card]]
    # After an attack with one card of a pair, the other can often be thrown in.
    if len(pair) != 2 or len(others) != 1 or worse.lays_in_this_bout(others[0]):
        return None
    return Reasons((facts.SplitsSet(worse.card, others[0]),), (facts.KeepsSet(pair),))


def _drawing_a_trump(worse: Outlook, good: Outlook) -> Reasons | None:
    if good.needs_trump() and not worse.needs_trump() and not _good_at_once(worse):
        return Reasons((), good.needs_trump())
    return None


_IN_THE_HAND: tuple[Idea, ...] = (
    _keeping_the_last_answer,
    _saving_a_trump,
    _shedding_a_weak_card,
    _having_a_follow_up,
    _keeping_a_set,
    _drawing_a_trump,
)


# These ideas follow the likely lines.


def _how_it_ends(worse: Outlook, good: Outlook, most_told: int) -> Reasons | None:
    """Return the two endings, if the played move's line is lost and the other's is not."""
    takes = worse.forced_takes()
    # A take matters most if the card that was spent would have spared it.
    spared = [take for take in takes if worse.card and worse.would_have_beaten(take.card)]
    lost = _ending(worse, most_told, tuple((spared or takes)[:1]))
    safe = _ending(good, most_told, good.use_of(worse.card))
    if _is_lost(lost) and not _is_lost(safe):
        return Reasons(lost, safe)
    return None


def _ending(move: Outlook, most_told: int, turning_point: Reason) -> Reason:
    for reason in (move.to_the_end(), move.to_duel()):
        match reason:
            case (facts.Line(steps), *_) if len(move.told(steps)) <= most_told:
                return reason
    return move.in_summary(turning_point)


def _is_lost(reason: Reason) -> bool:
    match reason:
        case (*_, facts.Loses() | facts.LosesWith() | facts.Duel(safe=False)):
            return True
    return False


def _is_told(reason: Reason) -> bool:
    return any(isinstance(fact, facts.Line) and fact.told for fact in reason)


def _getting_the_lead(worse: Outlook, good: Outlook) -> Reasons | None:
    if worse.next_bout and good.next_bout and _standing(good) > _standing(worse):
        return Reasons(worse.to_next_bout(), good.to_next_bout())
    return None


def _standing(move: Outlook) -> int:
    """Return a number that is the higher, the better the next bout begins for the player."""
    assert move.next_bout
    if move.next_bout.attacker == move.seat:
        return 4 if move.unanswerable else 3
    if move.next_bout.defender == move.seat:
        return 0 if move.unanswerable else 2
    return 1
