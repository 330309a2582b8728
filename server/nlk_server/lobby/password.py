"""A password, and the limit on guessing it."""

import hmac
import logging
import unicodedata

from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.sharing import RateLimits
from nlk_server.lobby.link import Link

log = logging.getLogger(__name__)

GUESSES = 20
SECONDS_PER_GUESS = 6


class Password:
    def __init__(self, password: str | None) -> None:
        self._hash = None if password is None else _hashed(password)
        # A longer offer cannot match, and would be slow to normalise.
        self._longest = max(256, 4 * len(password or ""))
        self._guesses = RateLimits(GUESSES, 1 / SECONDS_PER_GUESS)

    @property
    def is_needed(self) -> bool:
        return self._hash is not None

    def check(
        self, offered: str | None, link: Link, now: float, guesser: str | None = None
    ) -> None:
        """Raise `Refusal` unless the right password is offered, or there is none.

        Wrong guesses are counted by address, unless another `guesser` is given.
        """
        if self._hash is None:
            return
        if guesser is None:
            guesser = link.source
        if offered is None:
            raise Refusal(Code.WRONG_PASSWORD, "This host needs a password.")
        # Past the limit even the right password is refused, or guessing could just go on.
        if guesser in self._guesses and not self._guesses[guesser].covers(1, now):
            raise Refusal(Code.TOO_MANY_GUESSES, "Too many wrong passwords. Wait a minute.")
        if len(offered) > self._longest or not hmac.compare_digest(_hashed(offered), self._hash):
            self._guesses[guesser].spend(1, now)
            log.info("A wrong password came from %s.", link.address)
            raise Refusal(Code.WRONG_PASSWORD, "That is not this host's password.")


def _hashed(password: str) -> str:
    # Keyboards differ in how they compose letters such as ő and й.
    return digest(unicodedata.normalize("NFC", password))
