"""One seat, and how long the table waits for it."""

import math
from dataclasses import dataclass

from nlk_server.player import Player

GRACE_SECONDS = 30
TIMEOUTS_TO_DOZE = 2


@dataclass(slots=True, eq=False)
class Seat:
    player: Player
    left: bool = False  # a game keeps its seats to the end; a bot plays this one
    filler: bool = False  # a house bot that stays only while the table would be short
    timeouts: int = 0  # since the player last chose a move
    seen_dozing: bool = False  # by the others

    @property
    def held(self) -> bool:
        """Whether it belongs to a client, here or not."""
        return not self.left and self.player.level is None

    @property
    def attended(self) -> bool:
        return self.player.link is not None and not self.left

    @property
    def dozing(self) -> bool:
        return self.timeouts >= TIMEOUTS_TO_DOZE

    @property
    def ready(self) -> bool:
        return self.player.level is not None or (self.player.ready and not self.left)

    @property
    def awaited_until(self) -> float:
        """From then on a bot plays it at once, whatever the clock says."""
        if not self.held or self.dozing:
            return -math.inf
        return math.inf if self.player.link else grace_ends(self.player)

    def wake(self) -> None:
        """The player has acted. One more time-out, and the bot is back."""
        self.timeouts = min(self.timeouts, TIMEOUTS_TO_DOZE - 1)
        self.seen_dozing = False


def grace_ends(player: Player) -> float:
    return player.away_since + GRACE_SECONDS
