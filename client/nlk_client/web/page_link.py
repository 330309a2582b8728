"""A page's WebSocket: views go out, and taps come in."""

from contextlib import suppress

import msgspec
import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from nlk_client.connection.token_store import Ticket
from nlk_client.web.messages import Json, Tap
from nlk_client.web.visit import Visit
from nlk_net.sharing import RateLimit

SILENCE_SECONDS = 20  # the page answers every few seconds, so this long means that it has gone
_TICK_SECONDS = 1  # an update goes out this often, if only an empty one: clocks and the heartbeat
_REST_SECONDS = 0.02  # after an update, so that a burst of moves costs few
_TAPS_AT_ONCE, _TAPS_A_SECOND = 100, 40


async def show(visit: Visit, socket: WebSocket, ticket: Ticket) -> None:
    """Until either ends, or another page takes over."""
    visit.attach(socket)
    try:
        async with trio.open_nursery() as nursery:

            async def listen() -> None:
                await _take_taps(visit, socket)
                visit.detach(socket)
                nursery.cancel_scope.cancel()

            nursery.start_soon(listen)
            with suppress(WebSocketDisconnect, RuntimeError):  # Starlette's two for a closed one
                await _send_views(visit, socket, ticket)
            nursery.cancel_scope.cancel()
    finally:
        visit.detach(socket)


async def _send_views(visit: Visit, socket: WebSocket, ticket: Ticket) -> None:
    """A slow page misses views; none pile up."""
    shown: Json = {}
    token = ticket.token
    # With a new token the page must enter again, as only that can update its cookie.
    while visit.page is socket and not visit.ending and ticket.token == token:
        changed, view = visit.changed, visit.view()
        update = {part: v for part, v in view.items() if part not in shown or shown[part] != v}
        shown = view
        await socket.send_text(msgspec.json.encode(update).decode())
        await trio.sleep(_REST_SECONDS)
        with trio.move_on_after(_TICK_SECONDS - _REST_SECONDS):
            await changed.wait()
    if visit.page is not socket:
        await socket.send_json({"taken": True})
    elif visit.ending:
        await socket.send_json({"ending": visit.ending})


async def _take_taps(visit: Visit, socket: WebSocket) -> None:
    """Until the page goes, falls silent or misbehaves."""
    limit = RateLimit(_TAPS_AT_ONCE, _TAPS_A_SECOND)
    while limit.spend(1, trio.current_time()):
        try:
            with trio.fail_after(SILENCE_SECONDS):
                message = await socket.receive()
            tap = msgspec.json.decode(message.get("text") or "", type=Tap)
        except (trio.TooSlowError, msgspec.MsgspecError, RecursionError):
            return
        if visit.page is socket and not visit.ending and tap.action != "alive":
            visit.tap(tap)
