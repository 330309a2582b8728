"""A page's WebSocket: views go out, and taps come in.

Views are never queued. The sender builds the current view whenever it is free to send, and sends
the parts that differ from the last one. So a slow page misses views, and none pile up.
A change is sent in the next of the gateway's rounds, so that a burst of them costs one update.
Only the first change after a tap is sent at once.
"""

from contextlib import suppress

import msgspec
import trio

from nlk_client.connection.token_store import Ticket
from nlk_client.session.alarms import Alarm, AlarmInRounds, Rounds
from nlk_client.web.messages import Ended, Taken, Tap, View, changed_parts
from nlk_client.web.shares import wait_for_share
from nlk_client.web.view import ViewBuilder
from nlk_client.web.visit import Visit
from nlk_client.web.websocket import Closed, WebSocket
from nlk_net.sharing import RateLimit

# The page answers every few seconds, so after this long it has gone.
SILENCE_SECONDS = 20
# An update goes out at least this often, even an empty one, since it is the page's heartbeat.
_HEARTBEAT_SECONDS = 2
_TAPS_AT_ONCE = 100
_TAPS_A_SECOND = 40


async def show(
    visit: Visit, page_id: str, socket: WebSocket, ticket: Ticket, rounds: Rounds
) -> None:
    """Show the visit on a page until the visit ends, the page goes or another page takes over."""
    page = AlarmInRounds(rounds)
    visit.attach(page, page_id)
    try:
        async with trio.open_nursery() as nursery:

            async def listen() -> None:
                await _receive_taps(visit, page, socket)
                visit.detach(page)
                nursery.cancel_scope.cancel()

            nursery.start_soon(listen)
            with suppress(Closed):
                await _send_views(visit, page, socket, ticket)
            nursery.cancel_scope.cancel()
    finally:
        visit.detach(page)


async def _send_views(visit: Visit, page: Alarm, socket: WebSocket, ticket: Ticket) -> None:
    shown: View | None = None
    builder = ViewBuilder()
    token = ticket.token
    # With a new token the page must enter again, as only that can update its cookie.
    while visit.page is page and not visit.ending and ticket.token == token:
        view = visit.view(builder)
        # The alarm is set before the send, so that a change meanwhile can bring it forward.
        page.set(trio.current_time() + (1 if visit.counts_seconds else _HEARTBEAT_SECONDS))
        await _send(socket, changed_parts(shown, view))
        shown = view
        await page.wait()
        await wait_for_share()
    if visit.page is not page:
        await _send(socket, Taken())
    elif visit.ending:
        await _send(socket, Ended(visit.ending))


async def _send(socket: WebSocket, message: dict[str, object] | Taken | Ended) -> None:
    await socket.send(msgspec.json.encode(message).decode())


async def _receive_taps(visit: Visit, page: Alarm, socket: WebSocket) -> None:
    """Pass taps to the visit until the page goes, falls silent or misbehaves."""
    limit = RateLimit(_TAPS_AT_ONCE, _TAPS_A_SECOND)
    while limit.spend(1, trio.current_time()):
        await wait_for_share()
        try:
            with trio.fail_after(SILENCE_SECONDS):
                tap = msgspec.json.decode(await socket.receive(), type=Tap)
        except (Closed, trio.TooSlowError, msgspec.MsgspecError, RecursionError):
            return
        if visit.page is page and not visit.ending and tap.action != "alive":
            visit.tap(tap)
