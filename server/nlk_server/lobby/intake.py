"""From the body of a frame to a request that is served, or to an `error` for the client.

Each link has a rate limit, from which a request costs roughly the work that it can cause. A legal
move earns more than it costs, so that no speed of play ever meets the limit. Likewise each `events`
message that a link is sent pays for one `get_view`, since a simple client asks for the view after
each, and cannot choose how fast the others play.
"""

from collections.abc import Callable
from typing import TypeAlias, get_args

from nlk_net.game import BadRule
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage, decode_request
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import wire_type
from nlk_server.lobby.link import Link

# It serves a request at the given time, and may raise `Refusal` or `BadRule`.
Serve: TypeAlias = Callable[[Link, requests.Request, float], None]

MOVE_EARNS = 5
# Every request costs one point, and one more for each so many bytes.
_BYTES_PER_POINT = 256
_SURCHARGES: dict[type, int] = {
    requests.Join: 9,
    requests.Leave: 9,
    requests.ListTables: 9,
    requests.GetStandings: 9,
    requests.GetGame: 9,
    **dict.fromkeys(get_args(requests.AccountRequest), 9),
    requests.ListGames: 199,  # It may read the whole store.
    requests.GetView: 4,
    requests.Ready: 4,
    requests.Unready: 4,
    **dict.fromkeys(get_args(requests.ChangeRequest), 4),
    **dict.fromkeys(get_args(requests.OwnerRequest), 4),
}


def take_request(link: Link, body: bytes, now: float, serve: Serve) -> None:
    """Charge for a frame, decode it and have it served. Tell the client if it is refused."""
    if link.closed:
        return
    kind = None
    try:
        charge(link, 1 + len(body) // _BYTES_PER_POINT, now)
        request = decode_request(body)
        kind = wire_type(type(request))
        if isinstance(request, requests.GetView) and link.free_views:
            link.free_views -= 1
            link.rate_limit.left += 1
        elif isinstance(request, requests.ListTables) and request.table is not None:
            pass  # One table is quick to list, so it has no surcharge.
        elif surcharge := _SURCHARGES.get(type(request)):
            charge(link, surcharge, now)
        serve(link, request, now)
    except BadMessage as refusal:
        link.refuse(refusal, kind or refusal.re)
    except Refusal as refusal:
        link.refuse(refusal, kind)
    except BadRule as error:
        link.refuse(BadMessage(f"Bad `rules`. {error}"), kind)


def charge(link: Link, cost: int, now: float) -> None:
    if not link.rate_limit.spend(cost, now):
        raise Refusal(Code.TOO_MANY_MESSAGES, "You sent too many messages that were not moves.")
