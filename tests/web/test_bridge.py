"""The bridge, and the tunnel's own port: whom the host is told of, and what is kept back."""

from contextlib import asynccontextmanager

import httpx
import msgpack
import pytest
import trio

from benchmarks.visitor import ConnectionClosed, ConnectionRejected, Socket, Visitor
from nlk_client import connect
from nlk_client.connection.account import prove
from nlk_client.connection.bridge import PageAddress
from nlk_client.errors import ClientError
from nlk_client.web import server
from nlk_client.web.site import Site
from nlk_net.io.listeners import listening
from nlk_net.protocol.replies import Challenge, Welcome
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Limits, Settings
from tests.support.processes import TIMEOUT
from tests.support.rig import Rig, frame

HELLO = {"type": "hello", "protocol": 1, "name": "Ann"}


@asynccontextmanager
async def serving(key="key", site=(), **settings):
    """Yield the lobby, the page's port and the tunnel's."""
    settings = Settings(gateway_key="key", admin_token="operator", **settings)
    _send, addresses = trio.open_memory_channel(0)
    with listening("127.0.0.1", 0) as page, listening("127.0.0.1", 0) as tunnel:
        port, tunnel_port = page[0].getsockname()[1], tunnel[0].getsockname()[1]
        own = frozenset({f"http://127.0.0.1:{port}"})
        site = Site(
            **{"secret": b"s", "address": "http://a.test/", "own_origins": own, **dict(site)}
        )
        with trio.fail_after(TIMEOUT):
            async with open_host(settings) as host, trio.open_nursery() as nursery:
                end = server.TunnelEnd(tunnel, addresses)
                nursery.start_soon(server.serve, page, None, site, InProcess(host), key, end)
                yield host.lobby, port, tunnel_port
                nursery.cancel_scope.cancel()


class Bridged(Socket):
    async def say(self, message):
        await self.send_message(frame(message))

    async def hear(self):
        data = bytes((await self.next_event()).data)
        assert int.from_bytes(data[:4]) == len(data) - 4
        return msgpack.unpackb(data[4:])

    async def ask(self, message):
        await self.say(message)
        return await self.hear()


@asynccontextmanager
async def bridged(port, headers=None, host="a.test"):
    async with await trio.open_tcp_stream("127.0.0.1", port) as stream:
        socket = Bridged(stream)
        await socket.open(host, "/bridge", headers or {})
        yield socket


def addresses(lobby):
    return [player.link.address for player in lobby.roster]


async def test_frames_may_be_split_or_joined_and_any_origin_may_send_them():
    async with serving() as (_, port, _), bridged(port, {"Origin": "https://other.test"}) as ann:
        data = frame(HELLO) + frame({"type": "join"})
        for piece in (data[:3], b"", data[3:]):
            await ann.send_message(piece)
        assert [(await ann.hear())["type"] for _ in range(2)] == ["welcome", "table"]


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (frame({"type": "forward", "key": "key", "address": "192.0.2.1"}), "not_bridged"),
        (frame({"type": "admin", "token": "operator", "action": "players"}), "not_bridged"),
        (frame({b"type": b"admin", "token": "operator", "action": "players"}), "not_bridged"),
        ((1 << 20).to_bytes(4), "bad_frame"),
        ("{}", "bad_frame"),
    ],
)
async def test_what_may_not_pass_is_refused_in_words(message, code):
    async with serving() as (_, port, _), bridged(port) as eve:
        await eve.send_message(message)
        assert (await eve.hear())["code"] == code
        with pytest.raises(ConnectionClosed):
            await eve.hear()


async def test_a_cookie_gives_a_bridged_client_nothing():
    async with serving(shared=True) as (lobby, port, _):
        ann = Visitor(port)
        assert await ann.enter("Ann", fragment=lobby.entrance.key) is None
        async with bridged(port, ann.headers) as eve:
            assert (await eve.ask(HELLO))["code"] == "wrong_password"


async def test_only_the_tunnels_port_believes_cloudflare_and_it_believes_nothing_else():
    claims = {"X-Forwarded-For": "192.0.2.1", "CF-Connecting-IP": "203.0.113.7"}
    async with serving() as (lobby, port, tunnel_port):
        async with bridged(port, claims) as ann, bridged(tunnel_port, claims) as bob:
            await ann.ask(HELLO)
            await bob.ask(HELLO)
            cleo = Visitor(tunnel_port, "192.0.2.1")
            cleo.headers["CF-Connecting-IP"] = "::ffff:203.0.113.8"
            assert await cleo.enter("Cleo") is None
            assert addresses(lobby) == ["127.0.0.1", "203.0.113.7", "203.0.113.8"]
        async with httpx.AsyncClient(trust_env=False) as client:
            for values in ([], ["nonsense"], ["192.0.2.1", "192.0.2.2"]):
                headers = [("CF-Connecting-IP", value) for value in values]
                response = await client.get(f"http://127.0.0.1:{tunnel_port}/", headers=headers)
                assert response.status_code == 403
        with pytest.raises(ConnectionRejected):
            async with bridged(tunnel_port):
                pass
        with pytest.raises(ConnectionRejected):
            async with bridged(tunnel_port, claims, host="a." * 150 + "test"):
                pass


async def test_bans_and_limits_hold_for_each_visitor_of_the_tunnel():
    def at(address):
        return bridged(tunnel_port, {"CF-Connecting-IP": address, "X-Forwarded-For": "192.0.2.9"})

    async with serving(limits=Limits(per_address=1)) as (lobby, _, tunnel_port):
        lobby.admin.bans.add("203.0.113.1")
        async with at("203.0.113.1") as eve, at("203.0.113.2") as ann:
            assert (await eve.ask(HELLO))["code"] == "banned"
            assert (await ann.ask(HELLO))["type"] == "welcome"
            async with at("203.0.113.2") as second, at("203.0.113.3") as bob:
                assert (await second.ask(HELLO))["code"] == "too_many_connections"
                assert (await bob.ask(HELLO))["type"] == "welcome"


@pytest.mark.parametrize(
    ("site", "through_tunnel", "host", "signed", "expected"),
    [
        ({"host_has_tls": True}, True, "words.test", "https://words.test", "welcome"),
        ({"host_has_tls": True}, True, "words.test", "https://evil.test", "bad_proof"),
        ({"host_has_tls": True}, True, "words.test", "", "bad_proof"),
        # Another site cannot pass on a proof by naming itself in the header.
        ({"host_has_tls": True}, False, "evil.test", "http://evil.test", "bad_proof"),
        ({"public": True}, False, "evil.test", "http://evil.test", "bad_proof"),
        ({"public": True}, False, "127.0.0.1:1", "http://a.test", "welcome"),
        ({}, False, "laptop.local:7080", "http://laptop.local:7080", "welcome"),
    ],
)
async def test_an_account_signs_the_links_origin(site, through_tunnel, host, signed, expected):
    fingerprint = "ab" * 32 if site.get("host_has_tls") else ""
    async with serving(site=site, fingerprint=fingerprint) as (_, port, tunnel_port):
        headers = {"CF-Connecting-IP": "203.0.113.7"}
        async with bridged(tunnel_port if through_tunnel else port, headers, host) as ann:
            asked = await ann.ask({**HELLO, "challenge": True})
            proof = prove(b"Ann's", "Ann", Challenge(asked["host"], asked["nonce"]), signed)
            fields = {"key": proof.key, "signature": proof.signature, "fingerprint": signed}
            answer = await ann.ask({"type": "prove", **fields})
            assert answer.get("code", answer["type"]) == expected


async def test_a_client_comes_back_over_the_bridge_as_the_same_account():
    async with serving(site={"host_has_tls": True}, fingerprint="ab" * 32) as (lobby, port, _):
        page = PageAddress.parse(f"http://127.0.0.1:{port}")
        async with connect(page, name="Ann", account_secret=b"s", reconnect_seconds=TIMEOUT) as ann:
            first = await ann.receive()
            (player,) = lobby.roster
            player.link.abort()
            while not isinstance(again := await ann.receive(), Welcome):
                pass
            assert (again.token, again.table, again.account) == (first.token, "main", True)


async def test_a_gateway_with_no_key_says_that_it_has_no_bridge():
    async with serving(key=None) as (_, port, _):
        with pytest.raises(ClientError, match="only for browsers"):
            await PageAddress.parse(f"http://127.0.0.1:{port}").open()
        with pytest.raises(ClientError, match="is not the page of an NLK host"):
            await PageAddress.parse(f"http://127.0.0.1:{port}/elsewhere").open()


async def test_a_visitor_whom_the_gateway_could_not_name_is_not_served_as_the_gateway():
    rig = Rig(gateway_key="key")
    visitor = rig.connect()
    assert visitor.refused("forward", key="key", address="203.0.113.9", origin="a" * 400)
    assert visitor.closed
