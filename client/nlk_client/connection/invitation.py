"""What a player was sent in order to join: a page's link or a host's address, as they paste it."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qs

from nlk_client.connection.address import Address
from nlk_client.connection.bridge import PageAddress
from nlk_client.i18n import tr
from nlk_client.text.links import link_tail, read_keys
from nlk_net.protocol.keys import KEY_PATTERN
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.requests import Join
from nlk_net.text import clean_name

_LONGEST = 2000
# A link may come with a whole sentence or with Markdown around it.
_URL = re.compile(r"""https?://(?:\[[0-9a-f:.]+\])?[^\s<>"'`“”«»)\]*]*""", re.IGNORECASE)
_AFTER_URL = ".,;:!?"
_ESCAPED_FRAGMENT = re.compile(rf"%23(?=\.?{KEY_PATTERN})", re.IGNORECASE)
# A shell may add backslashes to what is pasted, and a chat may add invisible characters.
_NOISE = re.compile("[\\\\\u200b-\u200f\u2060\ufeff]")
# A browser's address bar hides the scheme, but not the slash before the query or the fragment.
_WITHOUT_SCHEME = re.compile(
    r"(?P<host>[\w.-]+)(?P<port>:[0-9]+)?/(?:[\w./-]*/)?[?#]|[\w-]+\.trycloudflare\.com\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Invitation:
    """Where a host is, with the table and the keys that a link may add. See `text/links.py`."""

    endpoint: Address | PageAddress
    table: str | None = None
    watch: bool = False
    host_key: str = field(default="", repr=False)
    table_key: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a link, or what `Address.parse` reads. Raises `ValueError`."""
        if len(text) > _LONGEST:
            raise ValueError(tr("An address has at most {n} characters.", n=_LONGEST))
        text = _NOISE.sub("", text).strip().replace("&amp;", "&")
        if "#" not in text:
            text = _ESCAPED_FRAGMENT.sub("#", text)
        if bare := _WITHOUT_SCHEME.match(text):
            text = ("http://" if bare["port"] else "https://") + text
        url = _URL.search(text)
        if url:
            text = url[0].rstrip(_AFTER_URL)
        before_fragment, _, fragment = text.partition("#")
        place, _, query = before_fragment.partition("?")
        endpoint = PageAddress.parse(place) if url else Address.parse(place)
        fields = parse_qs(query.rstrip("\"'"), keep_blank_values=True)
        keys = read_keys(fragment, private="private" in fields)
        (table, *_) = fields.get("private") or fields.get("table") or [""]
        name = clean_name(table, tr) if table else None
        return cls(endpoint, name, "watch" in fields, keys.host, keys.table)

    def place(self, table: str | None = None) -> Join:
        """Return the request for `table`, or with None for the table that the link leads to."""
        if table is None or table == self.table:
            return Join(self.table or MAIN_TABLE, key=self.table_key)
        return Join(table)

    @property
    def is_bare_link(self) -> bool:
        """Return whether it is a page's link that names no table, as a new tunnel's link is."""
        return isinstance(self.endpoint, PageAddress) and self.table is None

    @property
    def text(self) -> str:
        """Return the whole link, with its keys. `parse` reads it again."""
        return f"{self.endpoint}{link_tail(self.place(), self.host_key)}"
