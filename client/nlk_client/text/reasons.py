"""The facts of a reason, in words. `nlk_net/bots/reasons/facts.py` says what each one claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from nlk_client.i18n import tr, trn
from nlk_client.text.style import Style, card_count, listed
from nlk_net.bots.reasons import facts
from nlk_net.bots.reasons.facts import Cards, Fact, Reason, Step
from nlk_net.game.moves import split
from nlk_net.text import mark

_MOST_CARDS_LISTED = 3
_CLAUSES = {
    "lead": (mark("you lead {card}"), mark("{name} leads {card}")),
    "beat": (mark("you beat it with {card}"), mark("{name} beats it with {card}")),
    "throw": (mark("you throw in {card}"), mark("{name} throws in {card}")),
    "take": (mark("you take it"), mark("{name} takes it")),
    "pass": (mark("you pass"), mark("{name} passes")),
}


def reason_text(reason: Reason, seat: int, names: Sequence[str], style: Style) -> str:
    """Return a reason as the player in this seat reads it."""
    writer = _Writer(seat, names, style)
    return " ".join(filter(None, map(writer.sentence, reason)))


def step_text(step: Step, seat: int, names: Sequence[str], style: Style) -> str:
    """Return a move of phase two as a clause, such as "Bob beats it with 9♠"."""
    verb, card = split(step.move)
    by_player, by_another = _CLAUSES[verb]
    clause = by_player if step.seat == seat else by_another
    return tr(clause, name=names[step.seat], card=style.card(card) if card else "")


@dataclass(frozen=True)
class _Writer:
    seat: int
    names: Sequence[str]
    style: Style

    def sentence(self, fact: Fact) -> str:
        card, names = self.style.card, self.names
        match fact:
            case facts.Gift():
                return self._gift(fact)
            case facts.Stays(top, count):
                return tr(
                    "{card} stays with you, in a stack of {cards}.",
                    card=card(top),
                    cards=card_count(count),
                )
            case facts.LastCard():
                return tr("It is your last card.")
            case facts.Takes(cards):
                return tr(
                    "You add {cards} to your hand, and lose your turn to attack.",
                    cards=self._all(cards),
                )
            case facts.Keeps(kept):
                return tr("You keep {card}.", card=card(kept))
            case facts.TakesInTime(kept):
                return tr(
                    "Taking now ends the bout before anybody can throw in, and saves {card}.",
                    card=card(kept),
                )
            case facts.KeepsSet(cards):
                return tr(
                    "You keep {cards}, which can go together in one bout.", cards=self._all(cards)
                )
            case facts.SplitsSet(laid, other):
                return tr(
                    "If {card} is taken, you are left with {other} and no pair.",
                    card=card(laid),
                    other=card(other),
                )
            case facts.SpendsTrump(trump, 0):
                return tr("It spends your last trump, {card}.", card=card(trump))
            case facts.SpendsTrump(trump):
                return tr("It spends the trump {card}.", card=card(trump))
            case facts.KeepsTrump(trump):
                return tr("You keep the trump {card}.", card=card(trump))
            case facts.SpendsAnswer(answer, seat, threat):
                values = {"card": card(answer), "name": names[seat], "threat": card(threat)}
                return tr("{card} was your only answer to {name}'s {threat}.", **values)
            case facts.KeepsAnswer(answer, seat, threat):
                values = {"card": card(answer), "name": names[seat], "threat": card(threat)}
                return tr("You keep {card}, which beats {name}'s {threat}.", **values)
            case facts.KeepsWeakCard(weak):
                return tr(
                    "You still have {card}, which beats nothing that the others hold.",
                    card=card(weak),
                )
            case facts.ShedsWeakCard(weak):
                return tr(
                    "You are rid of {card}, which beats nothing that the others hold.",
                    card=card(weak),
                )
            case facts.CannotBeat(seat, attack):
                return tr(
                    "{name} cannot beat {card}, and must take it.",
                    name=names[seat],
                    card=card(attack),
                )
            case facts.CanBeat(seat, attack, answers):
                values = {"name": names[seat], "card": card(attack), "cards": card(answers[0])}
                return tr("{name} can beat {card} with {cards}.", **values)
            case facts.NeedsTrump(seat, attack):
                return tr(
                    "{name} needs a trump to beat {card}.", name=names[seat], card=card(attack)
                )
            case facts.FollowsUp(seat, thrown):
                return tr(
                    "However {name} beats it, you can throw in {card}.",
                    name=names[seat],
                    card=card(thrown),
                )
            case facts.NoFollowUp(seat, answer):
                return tr(
                    "If {name} beats it with {card}, you have nothing to throw in.",
                    name=names[seat],
                    card=card(answer),
                )
            case facts.NoThrowIn():
                return tr("Nobody can throw in, so the bout is yours.")
            case facts.UnbeatableThrowIn(seat, thrown):
                return tr(
                    "{name} can then throw in {card}, which you cannot beat.",
                    name=names[seat],
                    card=card(thrown),
                )
            case facts.ForcingThrowIn(seat, thrown):
                return tr(
                    "{name} can then throw in {card}. You can beat that, but more can "
                    "follow until you must take.",
                    name=names[seat],
                    card=card(thrown),
                )
            case facts.HoldsBout(self.seat):
                return tr("You can beat all that may be thrown in, so the bout is yours.")
            case facts.HoldsBout(seat):
                return tr(
                    "{name} can then beat whatever is thrown in, and win the bout.",
                    name=names[seat],
                )
            case facts.ForcesTake(seat):
                return tr(
                    "{name} can beat it, but you can throw in until they must take.",
                    name=names[seat],
                )
            case facts.GoesOut(self.seat):
                return tr("You can go out in this bout, whatever the others do.")
            case facts.GoesOut(seat):
                return tr("{name} can go out in this bout.", name=names[seat])
            case facts.KeptIn(seat):
                return tr(
                    "You can keep {name} from going out in this bout.",
                    name=names[seat],
                )
            case facts.EndsWithAtMost(count):
                return trn(
                    "You can end this bout with at most {n} card.",
                    "You can end this bout with at most {n} cards.",
                    count,
                )
            case facts.EndsWithAtLeast(count):
                return trn(
                    "You can be left with {n} card when this bout ends.",
                    "You can be left with {n} cards when this bout ends.",
                    count,
                )
            case facts.Line():
                return self._line(fact)
            case facts.TakesLater(seat, attack):
                return tr(
                    "Later, {name} could attack you with {card}, and make you take it.",
                    name=names[seat],
                    card=card(attack),
                )
            case facts.BeatsLater(answer, seat, attack):
                values = {"card": card(answer), "name": names[seat], "threat": card(attack)}
                return tr("Later, {card} could beat an attack by {name} with {threat}.", **values)
            case facts.ThrowsLater(shed):
                return tr("Later, you could throw in {card}.", card=card(shed))
            case facts.LosesWith(cards):
                return tr(
                    "Played on, it can end with you as the loser, left with {cards}.",
                    cards=self.style.cards(cards),
                )
            case facts.OutAfter(0):
                return tr("Played on, it can end with you out, with nothing more to take.")
            case facts.OutAfter():
                return tr("Played on, it can end with you out.")
            case facts.IsOut(self.seat):
                return tr("Then you are out.")
            case facts.IsOut(seat):
                return tr("Then {name} is out.", name=names[seat])
            case facts.Loses():
                return tr("Then you have lost.")
            case facts.AttacksNext(self.seat, defender):
                return tr("You attack {name} next.", name=names[defender])
            case facts.AttacksNext(attacker, self.seat):
                return tr("{name} attacks you next.", name=names[attacker])
            case facts.AttacksNext(attacker, defender):
                return tr(
                    "{name} attacks {to} next, and not you.",
                    name=names[attacker],
                    to=names[defender],
                )
            case facts.CannotAnswer(self.seat, cards):
                return tr("You have no answer to {cards}.", cards=self._some(cards))
            case facts.CannotAnswer(defender, cards):
                return tr(
                    "{name} has no answer to {cards}.",
                    name=names[defender],
                    cards=self._some(cards),
                )
            case facts.AnswersAll(self.seat):
                return tr("You can beat whatever is led.")
            case facts.AnswersAll(defender):
                return tr("{name} can beat whatever you lead.", name=names[defender])
            case facts.Duel():
                return self._duel(fact)
            case _:
                assert_never(fact)

    def _gift(self, gift: facts.Gift) -> str:
        values = {
            "name": self.names[gift.seat],
            "card": self.style.card(gift.card),
            "cards": card_count(gift.count),
        }
        if gift.role == "attacker":
            return tr(
                "{card} arms {name}, your attacker in phase two, whose stack grows to {cards}.",
                **values,
            )
        if gift.role == "defender":
            return tr(
                "{card} arms {name}, who defends against you in phase two, and whose stack "
                "grows to {cards}.",
                **values,
            )
        return tr(
            "{card} goes to {name}, who is no neighbour of yours, and whose stack grows to "
            "{cards}.",
            **values,
        )

    def _line(self, line: facts.Line) -> str:
        if not line.steps or not line.told:
            return ""
        moves = "; ".join(
            step_text(step, self.seat, self.names, self.style)
            for step in line.steps
            if step.move != "pass" or step.seat == self.seat
        )
        if not moves:
            return tr("The others can pass.")
        if line.forced:
            return tr("This must follow: {moves}.", moves=moves)
        return tr("This can follow: {moves}.", moves=moves)

    def _duel(self, duel: facts.Duel) -> str:
        values = {
            "name": self.names[duel.seat],
            "own": self.style.cards(duel.own),
            "other": self.style.cards(duel.other),
        }
        if duel.leads:
            start = tr("Then you hold {own}, {name} holds {other}, and you lead.", **values)
        else:
            start = tr("Then you hold {own}, and {name} holds {other} and leads.", **values)
        if duel.safe:
            return start + " " + tr("You need not lose that duel.")
        return start + " " + tr("{name} can make you lose that duel.", name=values["name"])

    def _all(self, cards: Cards) -> str:
        return listed([self.style.card(card) for card in cards])

    def _some(self, cards: Cards) -> str:
        return self._all(cards[:_MOST_CARDS_LISTED])
