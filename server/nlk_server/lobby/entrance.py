"""What lets a client into the host: nothing, the password, or the key of a shared host's link.

A client offers the key as its password. When the operator replaces the key, the players who are
inside must not lose their seats over it. So an old key stays good for them, and for nobody else.
They are not told the new one, since the operator may be about to remove one of them.
"""

import hmac
from collections.abc import Sequence

from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Needs, Refusal
from nlk_net.protocol.keys import new_key
from nlk_net.protocol.replies import KeyReplaced
from nlk_net.sharing import OPERATOR
from nlk_server.lobby.link import CameBy, Link
from nlk_server.lobby.password import Password
from nlk_server.lobby.roster import Roster
from nlk_server.settings import Settings
from nlk_server.table.journal import Journal
from nlk_server.table.player import Access, Player

_OLD_KEYS_KEPT = 20


class Entrance:
    def __init__(self, settings: Settings, roster: Roster, journal: Journal) -> None:
        self.is_shared = settings.shared
        self.key = ""  # It is kept, but not used, while the host is not shared.
        self.old_keys: list[str] = []  # Only their hashes are kept, the latest last.
        self._password = Password(settings.password)
        self._roster = roster
        self._journal = journal

    @property
    def needs_password(self) -> bool:
        return self.is_shared or self._password.is_needed

    def restore(self, key: str, old_keys: Sequence[str]) -> None:
        self.key = key
        self.old_keys = list(old_keys)

    def open(self) -> None:
        if self.is_shared and not self.key:
            self.key = new_key()
            self._journal.host_changed = True

    def check(
        self, offered: str | None, link: Link, now: float, guesser: str | None = None
    ) -> None:
        """Note on the link what it has offered, or raise `Refusal` if that lets nobody in.

        A key is too long to guess, so the limit on wrong passwords does not hold it back.
        """
        link.came_by = CameBy.PASSWORD
        if link.address == OPERATOR:
            return  # The link comes from inside this process.
        if not self.is_shared:
            self._password.check(offered, link, now, guesser)
            return
        offered_hash = digest(offered or "")
        if hmac.compare_digest(offered_hash, digest(self.key)):
            link.came_by = CameBy.KEY
        elif offered_hash in self.old_keys:
            link.came_by = CameBy.OLD_KEY
        elif not self._password.is_needed:
            raise self._not_invited()
        else:
            try:
                self._password.check(offered, link, now, guesser)
            except Refusal as refusal:
                if refusal.code is Code.WRONG_PASSWORD:
                    raise self._not_invited() from None
                raise

    def check_inside(self, link: Link, player: Player | None) -> None:
        """Raise `Refusal` if the link has an old key, and is not for a player who is inside."""
        if link.came_by is CameBy.OLD_KEY and not (player and player.access is Access.INSIDE):
            raise self._not_invited()

    def let_in(self, link: Link, player: Player) -> None:
        """Note that a player has been welcomed."""
        if link.came_by is CameBy.OLD_KEY:
            player.tell(KeyReplaced())
        elif self.is_shared and player.access is Access.OUTSIDE:
            player.access = Access.INSIDE

    def replace_key(self) -> None:
        self.old_keys = [*self.old_keys, digest(self.key)][-_OLD_KEYS_KEPT:]
        self.key = new_key()
        self._journal.host_changed = True
        for player in self._roster:
            if player.access is Access.REMOVED:
                player.access = Access.OUTSIDE
                self._journal.player_changed(player)
            link = player.link
            if not isinstance(link, Link) or link.came_by is CameBy.PASSWORD:
                continue
            link.came_by = CameBy.OLD_KEY
            if player.access is Access.INSIDE:
                player.tell(KeyReplaced())
            else:
                link.refuse(self._not_invited())

    def _not_invited(self) -> Refusal:
        text = "This host is by invitation. Give the key from its present link as `password`"
        if self._password.is_needed:
            return Refusal(Code.WRONG_PASSWORD, f"{text}, or its password.", Needs.LINK_OR_PASSWORD)
        return Refusal(Code.WRONG_PASSWORD, f"{text}.", Needs.LINK)
