"""The host on real sockets."""

import socket

import pytest
import trio

from nlk_client import Address
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from nlk_server.table.table import Table
from nlk_server.transport import connection
from nlk_server.transport import epoll_reader as epoll_reader
from nlk_server.transport.listeners import CannotListen, for_friends, for_owner, listening
from tests.support.peer import peer, serving
from tests.support.rig import frame

HELLO = {"type": "hello", "protocol": 1, "name": "Ann"}


@pytest.fixture(autouse=True, params=["this system", "without epoll"])
def _each_way_of_reading(request, monkeypatch):
    if request.param == "without epoll":
        monkeypatch.setattr(epoll_reader, "HAS_EPOLL", False)


@pytest.mark.parametrize(
    "junk",
    [b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 4, b"\0\0\0\0", b"\0\0\0\1\1" + b"x" * 300_000],
    ids=["browser", "huge", "empty", "more follows"],
)
async def test_junk_closes_that_connection_alone_and_the_error_still_arrives(junk):
    async with serving(players=4, bots=3) as address, peer(address) as ann:
        await ann.sit("Ann")
        async with peer(address) as browser:
            await browser.stream.send_all(junk)
            assert (await browser.hear())["code"] == "bad_frame"
            assert await browser.hear() is None
        assert await ann.play_game()


@pytest.mark.parametrize("size", [1, 100_000])
async def test_frames_may_be_split_merged_and_large(size):
    data = frame(HELLO) + frame({"type": "join", "padding": "x" * 5000}) + frame({"type": "ping"})
    async with serving() as address, peer(address) as ann:
        for start in range(0, len(data), size):
            await ann.stream.send_all(data[start : start + size])
        assert [(await ann.hear())["type"] for _ in range(3)] == ["welcome", "table", "pong"]


async def test_a_client_that_stops_sending_still_gets_its_replies():
    async with serving() as address, peer(address) as ann:
        await ann.say("ping")
        await ann.stream.send_eof()
        assert [await ann.hear(), await ann.hear()] == [{"type": "pong"}, None]


async def test_a_client_that_never_reads_is_dropped_and_nobody_waits(monkeypatch, autojump_clock):
    monkeypatch.setattr(connection, "MAX_UNSENT_BYTES", 50_000)
    async with (
        open_host(Settings(players=4, bots=3, seed="")) as host,
        peer(InProcess(host)) as ann,
        peer(InProcess(host)) as deaf,
    ):
        await ann.sit("Ann")
        await deaf.sit("Deaf", watch=True)
        assert (await ann.until("table"))["watchers"] == 1
        for _ in range(200):
            await ann.play_game()
            if "watchers" not in await ann.until("table"):
                break
        else:
            pytest.fail("the watcher was never dropped")
        assert await ann.play_game()


async def test_a_bug_at_one_table_costs_only_that_connection(monkeypatch, caplog):
    monkeypatch.setattr(Table, "chat", lambda *_: 1 / 0)
    async with serving(players=4, bots=3) as address, peer(address) as ann, peer(address) as bob:
        await ann.sit("Ann")
        await bob.sit("Bob", table="den")
        await bob.say("chat", text="boom")
        assert (await bob.until("error"))["code"] == "host_error"
        assert await ann.play_game()
    assert "ZeroDivisionError" in caplog.text


async def test_the_countdown_runs_on_the_hosts_clock(autojump_clock):
    async with open_host(Settings(bots=3)) as host, peer(InProcess(host)) as ann:
        await ann.sit("Ann")
        await ann.say("ready")
        await ann.until("events")
        assert trio.current_time() == pytest.approx(3)


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not has_ipv6(), reason="no IPv6 loopback")
async def test_ipv4_and_ipv6_share_one_port(monkeypatch):
    real = socket.getaddrinfo
    # What no --bind resolves to, but on loopback.
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *a, **k: real("127.0.0.1", *a, **k) + real("::1", *a, **k)
    )
    with listening(None, 0) as listeners:
        monkeypatch.undo()
        port = listeners[0].getsockname()[1]
        async with open_host(Settings(), listeners):
            for text in ("[::1]", "localhost", "127.0.0.1"):
                async with peer(Address.parse(f"{text}:{port}")) as guest:
                    assert (await guest.sit("Ann"))["table"] == "main"


def test_a_port_in_use_is_explained():
    with listening("127.0.0.1", 0) as (first,), pytest.raises(CannotListen, match="AirPlay"):
        listening("127.0.0.1", first.getsockname()[1]).__enter__()


def test_friends_get_the_addresses_that_lead_here():
    interfaces = ["127.0.0.1", "::1", "fe80::1", "fd00::2", "fd00::3", "169.254.1.1", "192.0.2.7"]
    assert for_friends(["0.0.0.0", "::"], interfaces) == ["192.0.2.7", "fd00::2"]
    assert for_friends(["0.0.0.0"], interfaces) == ["192.0.2.7"]
    assert for_friends(["192.0.2.9"], interfaces) == ["192.0.2.9"]
    assert for_friends(["127.0.0.1"], interfaces) == []
    assert (for_owner(["0.0.0.0", "::"]), for_owner(["::1"])) == ("localhost", "::1")
