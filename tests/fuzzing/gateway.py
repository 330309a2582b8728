"""A page sends spoiled entries, cookies, headers, taps and frames to a gateway on loopback.

A seed decides one visitor's inputs. Each begins as what the real page sends, so that it gets past
the first check. The gateway must answer in valid HTTP with no 5xx, log no error, and believe no
forged cookie. A bystander must keep their page and their seat throughout.

    python -m tests.fuzzing.gateway 0 2000        # these seeds
"""

import json
import logging
import sys
from collections import Counter
from contextlib import asynccontextmanager, suppress
from logging.handlers import BufferingHandler
from random import Random
from unittest.mock import patch

import h11
import trio
from wsproto import events

from benchmarks.visitor import ConnectionClosed, Visitor
from nlk_client.model.actions import ACTIONS
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.web import gateway, page_link, server, visit
from nlk_client.web.page_files import PageFiles
from nlk_client.web.site import Site
from nlk_net.io.listeners import listening
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.games import HASTY
from tests.support.gateway import play_first_moves
from tests.support.processes import TIMEOUT

BYSTANDER = "Bystander"
REQUESTS_OF_A_KIND = 8
TAPS = 60
TEXTS = [
    *("", " ", "main", "ladder", "Badger", "AS", "take", "give 1", "beat 9H", "hard", "on", "uk"),
    *("0", "1", "-1", "4", "99", "1e999", "nan", "²", "٣", "9" * 400, "take=all", "players=²", "="),
    *(
        "\x00",
        "\x1b[2J",
        "a\r\nX-Injected: 1",
        "\u202e",
        "\ud800",
        "\uffff",
        "İß",
        "e" + "\u0301" * 99,
    ),
    *("<b>", "{name}", "%s", "../x", "🂡" * 24, "x" * 25, "я" * 512, "x" * 513),
]
VALUES = [None, True, 0, -1, 2**31, 2**64, 0.5, 1e308, float("nan"), [], [[]], {}, {"": {}}, *TEXTS]
FORM_FIELDS = ["name", "players", "match", "take", "direction", "next_dealer", "", "__class__"]
PATHS = ["/", "/start", "/enter", "/forget", "/ws", "/health", "/%00", "/%ff", "//", "/a/", "*"]
PATHS += [f"/static/{PageFiles().version}/main.js", "/static/0/main.js", "/static/../app.py"]
HEADER_NAMES = [
    *("Host", "Origin", "Cookie", "X-Forwarded-For", "Content-Length", "Transfer-Encoding"),
    *("Connection", "Upgrade", "Expect", "Accept-Encoding", "If-None-Match", "NLK-Page-Version"),
    *(f"Sec-WebSocket-{name}" for name in ("Key", "Version", "Protocol", "Extensions")),
]
HEADER_VALUES = [
    *(
        "",
        ",",
        ";",
        "=",
        '"',
        "*",
        "\xff\xfe",
        "a" * 3000,
        "0",
        "-1",
        "9" * 5000,
        "null",
        "[",
        "[::1",
    ),
    *("chunked", "100-continue", "close", "websocket", "h2c", "permessage-deflate; =", "gzip;q=x"),
    *("http://", "http://[", "https://lan.test", "http://lan.test", "a; script-src *", "a:b:c"),
    *("::ffff:203.0.113.7", "fe80::1%eth0", "203.0.113.7:80", "operator", "loopback", "::", "%"),
]
HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def spoil(data, random):
    """Return the bytes with a few changed, dropped, repeated or put in."""
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 5])):
        start = random.randint(0, len(data))
        end = start + random.choice([0, 1, 1, 8, len(data)])
        piece = random.choice(
            [b"", random.randbytes(1), data[start:end] * 20, b"\r\n", b'"', b"\\", b"[" * 2000]
        )
        data[start:end] = piece
    return bytes(data)


class Fuzzer:
    """One visitor, who sends what one seed decides."""

    def __init__(self, port, seed, counts):
        self.random = Random(seed)
        self.port = port
        self.counts = counts
        self.name = f"f{seed}"
        self.visitor = Visitor(port, f"2001:db8:{seed % 65536:x}::1")

    async def run(self):
        entry = {"table": self.name, "settings": {"pace": 0}}
        assert await self.visitor.enter(self.name, **entry) is None
        await self.taps()
        for _ in range(REQUESTS_OF_A_KIND):
            await self.frames()
        for kind in (self.cookie, self.headers, self.raw_request, self.entry):
            for _ in range(REQUESTS_OF_A_KIND):
                self.counts[kind.__name__] += 1
                await kind()

    def spoiled_json(self, fields):
        """Return a message with one odd value, or with spoiled bytes."""
        if self.random.random() < 0.3:
            return spoil(json.dumps(fields).encode(), self.random)
        within = self.random.choice(
            [fields, *(v for v in fields.values() if type(v) is dict and v)]
        )
        within[self.random.choice(list(within))] = self.random.choice(VALUES)
        return json.dumps(fields).encode()

    def request(self, method, path, headers, body=b""):
        usual = {"Host": f"127.0.0.1:{self.port}", "Content-Length": len(body)}
        fields = (usual | self.visitor.headers | headers).items()
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields if value is not None)
        return f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode("latin-1") + body

    def any_request(self, headers):
        path = self.random.choice(PATHS)
        if path == "/ws":
            return self.request("GET", path, HANDSHAKE | headers)
        method = "POST" if path in ("/start", "/enter", "/forget") else "GET"
        if self.random.random() < 0.1:
            method = self.random.choice(["HEAD", "PUT", "CONNECT", "OPTIONS"])
        return self.request(method, path, headers, b"{}" if method == "POST" else b"")

    async def exchange(self, request):
        """Send bytes, check the head of the answer, and return all that follows it."""
        answer = b""
        async with await trio.open_tcp_stream("127.0.0.1", self.port) as stream:
            with suppress(trio.BrokenResourceError):
                await stream.send_all(request)
                await stream.send_eof()
                async for data in stream:
                    answer += data
        if not answer:
            self.counts["answered by closing"] += 1
            return b""
        parser = h11.Connection(h11.CLIENT)
        parser.send(
            h11.Request(method="GET", target="/", headers=[("Host", "a"), ("Upgrade", "a")])
        )
        parser.receive_data(answer)
        head = parser.next_event()
        self.counts[f"answered with {head.status_code}"] += 1
        assert head.status_code < 500 or head.status_code == 505, (request, answer)
        assert b"script-src *" not in dict(head.headers).get(b"content-security-policy", b"")
        assert BYSTANDER.encode() not in answer or head.status_code == 101, (request, answer)
        return answer.partition(b"\r\n\r\n")[2]

    async def entry(self):
        settings = {"language": "", "pace": 0, "lessons": False}
        fields = {"name": self.name, "password": None, "table": self.name, "watch": False}
        body = self.spoiled_json(fields | {"languages": ["uk-UA"], "settings": settings})
        path = self.random.choice(["/start", "/enter", "/enter", "/enter", "/forget"])
        await self.exchange(self.request("POST", path, {}, body))

    async def cookie(self):
        name, _, value = self.visitor.headers["Cookie"].partition("=")
        forged = spoil(value.encode(), self.random).decode("latin-1")
        name = self.random.choice([name, name.rpartition("-")[0], name + "1"])
        body = await self.exchange(
            self.request("POST", "/start", {"Cookie": f"{name}={forged}"}, b"{}")
        )
        # Base64 ignores what is not in its alphabet, and the last character has bits to spare.
        letters = "".join(char for char in forged if char.isalnum() or char in "-_+/")
        is_intact = value.strip('"=')[:-1] in letters.replace("+", "-").replace("/", "_")
        assert is_intact or f'"name":"{self.name}"'.encode() not in body, forged

    async def headers(self):
        names = self.random.sample(HEADER_NAMES, self.random.choice([1, 1, 2, 4]))
        headers = {name: self.random.choice([None, *HEADER_VALUES]) for name in names}
        await self.exchange(self.any_request(headers))

    async def raw_request(self):
        await self.exchange(spoil(self.any_request({}), self.random))

    def tap(self, page):
        """Return a tap of the right shape, with any action and odd texts."""
        random = self.random
        if page.moves and random.random() < 0.5:
            move = random.choice(page.moves)
            return {"action": "move", "argument": move["move"], "turn": move["turn"]}
        action = random.choice(
            [*sorted(set(ACTIONS) - {"quit"}), "fill", "close_dialog", "alive", "?"]
        )
        # A longer text or a lone surrogate would only end the socket, which `frames` tries.
        texts = [text for text in TEXTS if len(text) <= 512 and text != "\ud800"]
        values = {name: random.choice(texts)[:99] for name in random.sample(FORM_FIELDS, 2)}
        return {"action": action, "argument": random.choice(texts), "turn": 1, "values": values}

    async def taps(self):
        async with self.visitor.page() as page:
            if self.random.random() < 0.7:
                await page.tap("configure", values={"players": "4"})  # It spares the countdown.
                await page.until(lambda view: "4" in str(view["log"][-1]))
                await page.tap("fill")
                await page.until(lambda _: page.moves)
            if self.random.random() < 0.1:
                await self.play_on_into_review(page)
            with suppress(ConnectionClosed):  # A player may have themselves sent away.
                for _ in range(TAPS):
                    self.counts["tap"] += 1
                    await page.socket.send_message(json.dumps(self.tap(page)))
                    with trio.move_on_after(0.002):
                        await page.until(lambda _: False)

    async def play_on_into_review(self, page):
        await play_first_moves(page)
        if "review" in page.actions:
            await page.tap("review")
            await page.until(lambda view: view["panel"])

    async def frames(self):
        """Send a spoiled tap in a sound frame, or a sound tap in a spoiled frame."""
        assert await self.visitor.enter() is None
        async with self.visitor.page() as page:
            tap, frames = self.tap(page), page.socket.frames
            if self.random.random() < 0.5:
                self.counts["spoiled tap"] += 1
                data = frames.send(events.TextMessage(self.spoiled_json(tap).decode("latin-1")))
            else:
                self.counts["spoiled frame"] += 1
                message = self.random.choice(
                    [
                        events.TextMessage(json.dumps(tap)),
                        events.Ping(b"x"),
                        events.CloseConnection(1000),
                    ]
                )
                data = spoil(frames.send(message), self.random)
            with suppress(trio.BrokenResourceError):
                await page.socket.stream.send_all(data)
                await page.socket.stream.send_eof()
                async for _ in page.socket.stream:
                    pass


@asynccontextmanager
async def _gateway():
    """Yields the port of a gateway whose searches are quick, and whose visits do not linger."""
    site = Site(secret=b"secret", address="http://lan.test/", proxies=frozenset({"127.0.0.1"}))
    with (
        patch.object(gateway, "VisitorSearcher", lambda *_: ThreadSearcher(HASTY)),
        patch.object(visit, "LINGER_SECONDS", visit.LINGER_IN_GAME_SECONDS),
        patch.object(page_link, "SILENCE_SECONDS", TIMEOUT),
        listening("127.0.0.1", 0) as listeners,
    ):
        settings = Settings(seed="fuzz", gateway_key="key", search=HASTY)
        async with open_host(settings) as host, trio.open_nursery() as nursery:
            nursery.start_soon(server.serve, listeners, None, site, InProcess(host), "key")
            yield listeners[0].getsockname()[1]
            nursery.cancel_scope.cancel()


async def fuzz(seeds):
    """Run the seeds against one gateway. Return the counts, and a text for each failure."""
    counts, failures = Counter(), []
    errors = BufferingHandler(sys.maxsize)
    errors.setLevel(logging.ERROR)
    with patch.object(logging.getLogger(), "handlers", [errors]):
        async with _gateway() as port:
            bystander = Visitor(port, "192.0.2.1")
            assert await bystander.enter(BYSTANDER, table="quiet corner") is None
            async with bystander.page() as page:
                for seed in seeds:
                    try:
                        with trio.fail_after(TIMEOUT):
                            await Fuzzer(port, seed, counts).run()
                    except Exception as error:
                        logging.exception("The check failed: %r", error)
                    await _check_bystander(page)
                    failures += [f"Seed {seed}: {errors.format(each)}" for each in errors.buffer]
                    errors.flush()
    return counts, failures


async def _check_bystander(page):
    with trio.fail_after(TIMEOUT):
        tap, expected = ("unready", "ready") if "unready" in page.actions else ("ready", "unready")
        await page.tap(tap)
        await page.until(lambda _: expected in page.actions)
    assert page.view["seats"][0]["name"] == BYSTANDER


def _main(first, last):
    counts, failures = trio.run(fuzz, range(int(first), int(last)))
    print(*failures, sep="\n")
    for what, count in sorted(counts.items()):
        print(f"{count:8,} {what}")
    print(f"{len(failures):8,} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
