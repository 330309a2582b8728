"""The links of a running host, which a tunnel's new name or a new key changes."""

from collections.abc import Callable

from nlk_cli.tunnel import TunnelNews
from nlk_server.lobby.entrance import Entrance


class Links:
    def __init__(self, entrance: Entrance) -> None:
        self.page_urls: list[str] = []  # These do not lead through the tunnel.
        self.tunnel = TunnelNews()
        self.listeners: list[Callable[[], None]] = []  # Each is called after a change.
        self._entrance = entrance

    @property
    def key(self) -> str:
        """Return the key that the links have, which is empty unless the host is shared."""
        return self._entrance.key if self._entrance.is_shared else ""

    @property
    def public(self) -> str:
        """Return the link through the tunnel, or "" if none is open."""
        return self._with_key(self.tunnel.address) if self.tunnel.address else ""

    @property
    def local(self) -> list[str]:
        return [self._with_key(url) for url in self.page_urls]

    def all(self) -> list[str]:
        """Return every link that works now, the best first."""
        return [self.public, *self.local] if self.public else self.local

    def follow_tunnel(self, news: TunnelNews) -> None:
        if news != self.tunnel:
            self.tunnel = news
            self.changed()

    def changed(self) -> None:
        for listener in self.listeners:
            listener()

    def _with_key(self, url: str) -> str:
        return f"{url}#{self.key}" if self.key else url
