"""Lessons at a real table: each rule is explained once, when it first matters.

A game does not wait for its lessons. One that comes up while another is being read is left for the
next time that it matters, so a lesson is always about what is on the table.
"""

import math
from collections.abc import Iterable

from nlk_client.i18n import Phrase
from nlk_client.state.game import GameState
from nlk_client.text.rule_sheet import Topic, rule_text
from nlk_net.game import events
from nlk_net.protocol.replies import Prompt

_READING_SECONDS = 8
_TOPIC_OF_EVENT = {
    events.Dealt: Topic.GOAL,
    events.Drew: Topic.DRAWING,
    events.Gave: Topic.FITTING,
    events.Kept: Topic.GIVING,
    events.Trump: Topic.TRUMPS,
    events.Led: Topic.ATTACKING,
    events.Beat: Topic.BEATING,
    events.Threw: Topic.THROWING,
    events.Took: Topic.TAKING,
    events.Discarded: Topic.DISCARDING,
    events.Out: Topic.GOING_OUT,
}
_TOPIC_OF_LAST_MOVE = {"take": Topic.BEATING, "pass": Topic.THROWING}


class Lessons:
    def __init__(self, given: Iterable[str] = ()) -> None:
        self.given = tuple(given)
        self.shown: Phrase | None = None
        self._shown_at = -math.inf

    def follow(self, event: events.Event, game: GameState, now: float) -> None:
        """Explain an event that `game` has just applied, unless the last lesson is still new."""
        topic = _TOPIC_OF_EVENT.get(type(event))
        if isinstance(event, events.Gave) and game.gave_own and Topic.FITTING in self.given:
            topic = Topic.OWN_TOP_CARD
        is_being_read = self.shown is not None and now < self._shown_at + _READING_SECONDS
        # Trumps are named only once, so that lesson cannot be left for later.
        if topic and (topic is Topic.TRUMPS or not is_being_read):
            self._give(topic, game, now)

    def prepare_for(self, prompt: Prompt, game: GameState, now: float) -> None:
        """Explain the choice that the player is about to make in phase two."""
        if game.trump:
            self._give(_TOPIC_OF_LAST_MOVE.get(prompt.legal[-1], Topic.ATTACKING), game, now)

    def put_away(self) -> None:
        self.shown = None

    def _give(self, topic: Topic, game: GameState, now: float) -> None:
        if topic not in self.given:
            self.given += (topic.value,)
            self.shown, self._shown_at = Phrase(rule_text, topic, game.rules), now
