"""The guided game: each rule, explained when it first matters."""

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_net.game import events
from nlk_net.protocol.replies import Prompt
from nlk_net.text import mark

# A short deal in which a learner who follows the suggestions meets every lesson, and is safe.
SEED = "lesson 185"

LESSONS = {
    "dealt": mark(
        "Welcome! In NLK, whoever is left holding cards loses. In phase one everybody builds a "
        "stack, starting from one card. In phase two you get rid of it."
    ),
    "kept": mark(
        "On your turn you draw from the talon. A card that fits nobody stays on your own stack, "
        "and the turn passes anticlockwise."
    ),
    "gave": mark(
        "A card fits a stack whose top card is one rank lower, in any suit. Such a card must be "
        "given away, and then you draw again. Nothing fits an ace."
    ),
    "gave own": mark(
        "Before drawing, you also give away your own top card if it fits. Every card is seen, so "
        "try to remember where the high ones go."
    ),
    "give?": mark(
        "This card fits more than one stack, so you choose. Moves with no choice are made for "
        "you. Enter always plays the suggested move."
    ),
    "trump": mark(
        "The talon's last card makes its suit trumps. Your stack is now your hand. Play turns "
        "clockwise: each attacker leads a card at the next player."
    ),
    "beat": mark(
        "The defender beats a card with a higher one of its suit, or with a trump. A trump is "
        "beaten only by a higher trump."
    ),
    "threw": mark(
        "Once a card is beaten, the others may throw in one of a rank already on the table, up to "
        "as many cards as there are players."
    ),
    "discarded": mark(
        "Beaten pairs are discarded. A defender who has beaten everything attacks next."
    ),
    "took": mark(
        "A defender who cannot or will not beat a card takes it, and misses the next attack."
    ),
    "lead?": mark("You attack. Lead any card: low ones are the hardest to get rid of later."),
    "take?": mark("You defend. Beat the card as cheaply as you can, and save your trumps."),
    "pass?": mark("You hold a rank that is on the table. Throwing it in is a free way to shed it."),
    "out": mark("A player with no cards left is out, and safe."),
    "ended": mark(
        "That is the whole game. Now try `nlk play`, and add --open-hands to see what a perfect "
        "memory would know."
    ),
}


class Lessons:
    def __init__(self) -> None:
        self.given: set[str] = set()

    def after(self, event: events.Event, game: GameState) -> str | None:
        """A lesson on an event that `game` has just applied."""
        topic = type(event).__name__.lower()
        if isinstance(event, events.Gave) and game.gave_own:
            topic = "gave own" if "gave" in self.given else "gave"
        return self._once(topic)

    def before(self, prompt: Prompt) -> str | None:
        last = prompt.legal[-1]
        verb = "give" if prompt.view.phase == 1 else last if last in ("take", "pass") else "lead"
        return self._once(f"{verb}?")

    def _once(self, topic: str) -> str | None:
        if topic in self.given or topic not in LESSONS:
            return None
        self.given.add(topic)
        return tr(LESSONS[topic])
