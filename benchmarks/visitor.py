"""What the page does, without a browser. The gateway's tests use it too."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx
import trio
from trio_websocket import WebSocketConnection, wrap_client_stream

from nlk_client.errors import ungrouped


class Page:
    """An open page. Its `view` holds the latest of each part, and the lines of both logs."""

    def __init__(self, socket: WebSocketConnection) -> None:
        self.socket = socket
        self.view: dict[str, Any] = {}
        self._sent_at = trio.current_time()

    @property
    def moves(self) -> list[dict[str, Any]]:
        """Return the moves that are on offer: on cards, on seats, and beside the call."""
        cards_and_seats = [*(self.view.get("hand") or ()), *self.view.get("seats", ())]
        offers = [each["move"] for each in cards_and_seats if each.get("move")]
        if call := self.view.get("call"):
            offers += call["moves"]
        return offers

    @property
    def actions(self) -> list[str]:
        return [button["action"] for button in self.view.get("buttons", ())]

    async def tap(self, action: str, argument: str = "", **fields: object) -> None:
        self._sent_at = trio.current_time()
        tap = {"action": action, "argument": argument, **fields}
        await self.socket.send_message(json.dumps(tap))

    async def receive(self) -> dict[str, Any]:
        update: dict[str, Any] = json.loads(await self.socket.get_message())
        for name, part in update.items():
            if name in ("log", "chat"):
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
    """One browser. Behind a proxy, `address` is where it claims to be."""

    def __init__(self, port: int, address: str = "") -> None:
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
    async def page(self) -> AsyncIterator[Page]:
        headers = [(name.encode(), value.encode()) for name, value in self.headers.items()]
        with ungrouped():
            async with (
                await trio.open_tcp_stream("127.0.0.1", self._port) as stream,
                trio.open_nursery() as nursery,
            ):
                socket = await wrap_client_stream(
                    nursery, stream, self._place, "/ws", extra_headers=headers
                )
                page = Page(socket)
                await page.until(lambda view: "seats" in view)
                yield page
                nursery.cancel_scope.cancel()
