"""What the page does, without a browser. The gateway's tests use it too."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx
import msgspec
import trio
from wsproto import ConnectionType, WSConnection, events

from nlk_net.io.lean_stream import LeanStream


class ConnectionClosed(Exception):
    """The gateway has closed the WebSocket, or has gone."""


class ConnectionRejected(Exception):
    """The gateway has refused to open a WebSocket."""


class Socket:
    """A browser's WebSocket. It has no task of its own, so that thousands fit on one core."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self.stream = stream
        self.frames = WSConnection(ConnectionType.CLIENT)
        self._text = ""  # A message's pieces stay here if the wait for the rest is cancelled.

    async def open(self, host: str, target: str, headers: dict[str, str]) -> None:
        extra = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self.send(events.Request(host, target, extra_headers=extra))
        if not isinstance(await self.next_event(), events.AcceptConnection):
            raise ConnectionRejected

    async def send(self, event: events.Event) -> None:
        await trio.lowlevel.checkpoint()  # A gateway in this process must get its turns.
        try:
            await self.stream.send_all(self.frames.send(event))
        except trio.BrokenResourceError:
            raise ConnectionClosed from None

    async def send_message(self, data: str | bytes) -> None:
        if isinstance(data, str):
            await self.send(events.TextMessage(data))
        else:
            await self.send(events.BytesMessage(bytearray(data)))

    async def get_message(self) -> str:
        while True:
            event = await self.next_event()
            if isinstance(event, events.TextMessage):
                self._text += event.data
                if event.message_finished:
                    text, self._text = self._text, ""
                    return text

    async def next_event(self) -> events.Event:
        while (event := next(self.frames.events(), None)) is None:
            try:
                data = await self.stream.receive_some()
            except trio.BrokenResourceError:
                data = b""
            if not data:
                raise ConnectionClosed
            self.frames.receive_data(bytes(data))
        if isinstance(event, events.CloseConnection):
            raise ConnectionClosed
        return event


class Page:
    """An open page. Its `view` holds the latest of each part, and the lines of both logs."""

    def __init__(self, socket: Socket, *, released: bool) -> None:
        self.socket = socket
        self._released = released
        self._argument_field = "name" if released else "argument"
        self.view: dict[str, Any] = {}
        self._sent_at = trio.current_time()

    @property
    def moves(self) -> list[dict[str, Any]]:
        """Return the moves that are on offer: on cards, seats, the talon and the call."""
        cards_and_seats = [*(self.view.get("hand") or ()), *self.view.get("seats", ())]
        cards_and_seats.append(self.view.get("centre", {}))
        offers = [each["move"] for each in cards_and_seats if each.get("move")]
        if call := self.view.get("call"):
            offers += call["moves"]
        return offers

    @property
    def actions(self) -> list[str]:
        return [button["action"] for button in self.view.get("buttons", ())]

    async def tap(self, action: str, argument: str = "", **fields: object) -> None:
        self._sent_at = trio.current_time()
        tap = {"action": action, self._argument_field: argument, **fields}
        await self.socket.send_message(json.dumps(tap))

    async def receive(self) -> dict[str, Any]:
        update: dict[str, Any] = msgspec.json.decode(await self.socket.get_message())
        for name, part in update.items():
            if name in ("log", "chat") and not self._released:
                earlier = [] if part["replace"] else self.view[name]
                self.view[name] = [*earlier, *part["lines"]][-part["keep"] :]
            else:
                self.view[name] = part
        if trio.current_time() - self._sent_at > 4:
            await self.tap("alive")
        return update

    async def until(self, condition: Callable[[dict[str, Any]], object]) -> None:
        while not (self.view and condition(self.view)):
            await self.receive()


class Visitor:
    """One browser. Behind a proxy, `address` is where it claims to be.

    With `released`, it speaks to release ab7dc93, which sends its logs whole and has another name
    for the argument of a tap.
    """

    def __init__(self, port: int, address: str = "", *, released: bool = False) -> None:
        self._released = released
        self.headers = {"Origin": f"http://127.0.0.1:{port}", "X-Forwarded-For": address}
        self._port, self._place = port, f"127.0.0.1:{port}"

    async def post(self, path: str, **entry: object) -> Any:
        async with httpx.AsyncClient(verify=False, trust_env=False, timeout=30) as client:
            url = f"http://{self._place}/{path}"
            response = await client.post(url, content=json.dumps(entry), headers=self.headers)
        if cookie := response.headers.get("set-cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        return response.json() if response.is_success else response.status_code

    async def enter(self, name: str | None = None, **entry: object) -> dict[str, Any] | None:
        """Enter as the first page does. Return why that failed, or None if it did not."""
        if "Cookie" not in self.headers:
            await self.post("start")
        outcome = await self.post("enter", name=name, **entry)
        failure: dict[str, Any] | None = outcome.get("failure")
        return failure

    @asynccontextmanager
    async def page(self, page_id: str = "") -> AsyncIterator[Page]:
        async with LeanStream(await trio.open_tcp_stream("127.0.0.1", self._port)) as stream:
            socket = Socket(stream)
            await socket.open(self._place, f"/ws?page={page_id}", self.headers)
            page = Page(socket, released=self._released)
            await page.until(lambda view: "seats" in view)
            yield page
