"""What follows the address in a link: the table in its query, and the keys in its fragment.

    https://cards.example.org/#HOST_KEY
    https://cards.example.org/?table=den#HOST_KEY
    https://cards.example.org/?private=den#HOST_KEY.TABLE_KEY

A browser never sends a fragment, so the keys reach no proxy's log and no chat's link preview. The
host's key is empty unless the host is shared. A private table has a word of its own in the query,
so that a link which has lost its end is noticed, and does not lead to a public table of that name.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from nlk_client.i18n import tr
from nlk_net.protocol.keys import KEY_PATTERN
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.requests import Join

_FRAGMENT = re.compile(rf"#?({KEY_PATTERN})?(?:\.({KEY_PATTERN}))?")


class Keys(NamedTuple):
    host: str
    table: str | None


def link_tail(place: Join, host_key: str, **more: object) -> str:
    """Return the end of a link that leads to this table. `more` goes into its query."""
    if place.key:
        return f"?{_query({'private': place.table, **more})}#{host_key}.{place.key}"
    fields = more if place.table == MAIN_TABLE else {"table": place.table, **more}
    query = f"?{_query(fields)}" if fields else ""
    return f"{query}#{host_key}" if host_key else query


def _query(fields: Mapping[str, object]) -> str:
    # A full stop at the end of a link is taken for that of a sentence.
    return urlencode(fields).replace(".", "%2E")


def read_keys(fragment: str, *, private: bool) -> Keys:
    """Return the keys with which a fragment begins. Chats add all sorts of things after them.

    Raises `ValueError` if the link is that of a private table, and lacks its key.
    """
    found = _FRAGMENT.match(fragment.lower())
    assert found  # Every part of the pattern is optional.
    if private and not found[2]:
        raise ValueError(tr("This link to a private table is cut short. Ask for the whole link."))
    return Keys(found[1] or "", found[2])
