"""The limits on chat.

Each player has a rate of their own for lines, and another for reactions. But a flooder can come
back under new names, so those who have no seat, or have only just sat down, also share a rate for
their table. The settled players are not counted in those, so no flood can silence them.
"""

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import REACTIONS
from nlk_net.sharing import LOOPBACK, RateLimits
from nlk_server.table.player import Player
from nlk_server.table.table import Table

# After this long in a seat, a player is limited only by their own rate.
SETTLED_SECONDS = 10


class ChatLimits:
    def __init__(self) -> None:
        self._of_player = RateLimits(burst=20, per_second=1)
        self._reactions_of_player = RateLimits(burst=3, per_second=0.5)
        # The shared limits are kept for each table, and the last one for each address too.
        self._of_newly_seated = RateLimits(burst=180, per_second=2)
        self._of_unseated = RateLimits(burst=80, per_second=2)
        self._of_unseated_address = RateLimits(burst=60, per_second=1)

    def spend(self, player: Player, table: Table, text: str, now: float) -> None:
        """Count a line of chat. Raises `Refusal` if it may not be sent."""
        if table.ownership.muted.blocks(player, now):
            raise Refusal(Code.MUTED, "Not sent: the table's owner has muted you.")
        if text in REACTIONS:
            limits = [self._reactions_of_player[player.account]]
            advice = "wait two seconds between reactions"
        else:
            limits = [self._of_player[player.account]]
            advice = "wait a second between lines"
        if table.seating.seat_of(player) is None:
            limits.append(self._of_unseated[table.name])
            if player.source != LOOPBACK:
                limits.append(self._of_unseated_address[table.name, player.source])
        elif not table.deal and now - player.joined_at < SETTLED_SECONDS:
            limits.append(self._of_newly_seated[table.name])
        if not all(limit.covers(1, now) for limit in limits):
            raise Refusal(Code.TOO_MUCH_CHAT, f"Not sent: {advice}.")
        for limit in limits:
            limit.spend(1, now)
