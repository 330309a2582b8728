"""The link by which friends join, and what the operator's client does when the tunnel dies."""

from collections.abc import Callable

from nlk_client.model.scene import Scene
from nlk_client.session.config import Reach
from nlk_client.session.session import Session
from nlk_client.state.client import place_to_join
from nlk_client.text.links import link_tail
from nlk_net.protocol.requests import Pause, Request

_CUT_OFF_WITHIN_SECONDS = 60  # Whoever goes this soon after the tunnel has come through it.


class Inviting:
    def __init__(
        self,
        session: Session,
        scene: Scene,
        send: Callable[[Request], None],
        now: Callable[[], float],
    ) -> None:
        self.key_is_replaced = False  # The player's own link lets nobody else in any more.
        self.has_new_link = False  # The operator has yet to look at the link of a new tunnel.
        self._session = session
        self._scene = scene
        self._send = send
        self._now = now
        self._tunnel_died_at: float | None = None  # It is None again after a pause for that.

    def show_link(self) -> None:
        """Put the link to the present table into the scene, if friends can use one."""
        reach, table = self._session.reach, self._session.state.table
        self._scene.web_address = self._scene.invitation = ""
        if table and reach.page and not self.key_is_replaced:
            self._scene.web_address = reach.page + link_tail(place_to_join(table), reach.key)
        if reach.commands and not (table and table.key):
            self._scene.invitation = reach.commands[0]

    def key_replaced(self) -> None:
        # The operator's own reach gets the new key.
        self.key_is_replaced = not self._session.config.hosting
        self.show_link()

    def notice_dead_tunnel(self, before: Reach) -> None:
        if before.tunnel == "open" and before.page != self._session.reach.page:
            self._tunnel_died_at = self._now()
            self.pause_for_friends()

    def pause_for_friends(self) -> None:
        """Pause the operator's game if the tunnel's death has cut off one of its people.

        Passing on a new link takes longer than the host waits before a bot plays their seats.
        """
        state, died_at = self._session.state, self._tunnel_died_at
        table = state.table
        if table is None or died_at is None or self._now() - died_at > _CUT_OFF_WITHIN_SECONDS:
            return
        is_anybody_away = any(not (seat.connected or seat.bot) for seat in table.players)
        if is_anybody_away and table.playing and state.is_owner and not table.paused_by:
            self._tunnel_died_at = None
            self._send(Pause())
