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
    def __init__(self, socket: WebSocketConnection) -> None:
        self.socket = socket
        self.view: dict[str, Any] = {}
        self._sent_at = trio.current_time()

    @property
    def moves(self) -> list[dict[str, Any]]:
        holders = [*(self.view.get("hand") or ()), *self.view.get("seats", ())]
        bare = self.view["call"]["moves"] if self.view.get("call") else []
        return [holder["move"] for holder in holders if holder.get("move")] + bare

    @property
    def actions(self) -> list[str]:
        return [button["action"] for button in self.view.get("buttons", ())]

    async def tap(self, action: str, name: str = "", **fields: object) -> None:
        self._sent_at = trio.current_time()
        await self.socket.send_message(json.dumps({"action": action, "name": name, **fields}))

    async def receive(self) -> dict[str, Any]:
        update: dict[str, Any] = json.loads(await self.socket.get_message())
        self.view |= update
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
        """The failure, if there is one."""
        if "Cookie" not in self.headers:
            await self.post("start")
        failure: dict[str, Any] | None = (await self.post("enter", name=name, **entry)).get(
            "failure"
        )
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
