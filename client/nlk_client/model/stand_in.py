"""What a bot has played in the player's seat while they were away."""

from nlk_client.i18n import Phrase
from nlk_client.state.game import GameState
from nlk_client.text.decisions import stand_in_report
from nlk_client.text.style import Style
from nlk_net.game import events

_MOVES = (events.Drew, events.Kept, events.Gave, events.Led, events.Beat, events.Threw, events.Took)


class StandIn:
    """It remembers from which event on a bot has played, and what the player has been told."""

    def __init__(self) -> None:
        self._game = ""
        self._first: int | None = None
        self._told_up_to = 0

    def began(self, game: GameState, first_event: int) -> None:
        """Note that the seat's moves are a bot's from the event with this number on."""
        if game.dealt.game != self._game:
            self._game, self._first, self._told_up_to = game.dealt.game, None, 0
        if self._first is None or first_event < self._first:
            self._first = first_event

    def report(self, game: GameState | None, style: Style) -> Phrase | None:
        """Return the words on those moves that the player has not been told of, or None."""
        first, self._first = self._first, None
        if first is None or game is None or game.dealt.game != self._game:
            return None
        since = game.events[max(first, self._told_up_to) :]
        self._told_up_to = len(game.events)
        played = [event for event in since if isinstance(event, _MOVES) and event.seat == game.seat]
        return Phrase(stand_in_report, played, game, style) if played else None
