"""The host on real sockets."""

import ctypes
import socket
import struct
import sys
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from nlk_client import Address
from nlk_net.io.listeners import CannotListen, for_friends, for_owner, listening
from nlk_server.host import InProcess, open_host
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Limits, Settings
from nlk_server.table.broadcast import QUICK_SECONDS
from nlk_server.table.table import Table
from nlk_server.transport import connection, poller, reader
from tests.support.peer import peer, serving
from tests.support.processes import TIMEOUT
from tests.support.rig import frame

HELLO = {"type": "hello", "protocol": 1, "name": "Ann"}


@pytest.fixture(autouse=True, params=["this system", "without epoll"])
def _each_way_of_reading(request, monkeypatch):
    if request.param == "without epoll":
        monkeypatch.setattr(poller, "HAS_EPOLL", False)


@pytest.mark.parametrize(
    "junk",
    [b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 4, b"\0\0\0\0", b"\0\0\0\1\1" + b"x" * 300_000],
    ids=["browser", "huge", "empty", "more follows"],
)
async def test_junk_closes_that_connection_alone_and_the_error_still_arrives(junk, mock_clock):
    # The clock stands still, since the host waits only briefly for a refused client to read.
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


async def test_unread_output_has_a_total_and_the_worst_offenders_go_first(autojump_clock):
    settings = Settings(limits=Limits(unread_bytes=1_000_000))
    async with open_host(settings) as host, AsyncExitStack() as stack:

        async def guest(name):
            made = await stack.enter_async_context(peer(InProcess(host)))
            await made.sit(name, table=name)
            return made

        for number in range(40):
            await guest(f"table number {number}")
        slow, deaf = await guest("Slow"), [await guest(f"d{number}") for number in range(6)]
        for lists, client in [(40, slow), *((150, client) for client in deaf)]:
            await client.stream.send_all(frame({"type": "list_tables"}) * lists)
            await wait_all_tasks_blocked()
            assert host._shared.unsent <= 1_000_000
        assert [(await slow.hear())["type"] for _ in range(40)] == ["tables"] * 40
        assert len(host._connections) < 47
    assert host._shared.unsent == 0


async def test_a_flood_of_requests_does_not_keep_a_move_or_another_address_waiting(monkeypatch):
    served, real = [], Lobby.serve
    monkeypatch.setattr(reader, "perf_counter", lambda: len(served) * reader._SLICE_SECONDS)
    monkeypatch.setattr(Lobby, "serve", lambda *a: served.append(a[1].source) or real(*a))
    async with open_host(Settings(players=4, bots=3)) as host, AsyncExitStack() as stack:
        ann = await stack.enter_async_context(peer(InProcess(host)))
        await ann.sit("Ann")
        await ann.say("ready")
        turn = await ann.until("turn")
        for _ in range(50):
            stack.enter_context(host.connect("192.0.2.1")).send(
                frame({"type": "list_tables"}) * 100
            )
        await ann.say("move", turn=turn["turn"], move=turn["legal"][0])
        await ann.until("events")
        await ann.say("chat", text="hi")
        await ann.until("chat")
        assert len(served) < 40


@pytest.mark.parametrize("seconds", [0.5, 25, 7 * 3600])
async def test_a_host_that_stood_still_reads_first_and_blames_nobody(seconds, mock_clock):
    async with open_host(Settings(players=4, bots=3, turn_seconds=5)) as host:
        async with peer(InProcess(host)) as ann, peer(InProcess(host)) as quiet:
            await ann.say("hello", protocol=1, name="Ann", heartbeat=True)
            await ann.say("join")
            await ann.say("ready")
            turn = await ann.until("turn")
            for _ in range(4):
                mock_clock.jump(1.2)
                await wait_all_tasks_blocked()
            move = {"type": "move", "turn": turn["turn"], "move": turn["legal"][0]}
            socket.socket.send(ann.stream.socket._sock, frame(move))  # with no turn for the host
            mock_clock.jump(seconds)
            assert (await ann.hear())["type"] == "events"
            await ann.say("ping")
            while (message := await ann.hear())["type"] != "pong":
                assert message["type"] != "error"
            assert (await quiet.sit("Bob", table="den"))["seat"] == 0


async def test_a_connection_with_no_address_is_dropped(monkeypatch):
    real, addresses = socket.socket.accept, [None]

    def accept(listener):
        sock, address = real(listener)
        return sock, addresses.pop() if addresses else address

    monkeypatch.setattr(socket.socket, "accept", accept)
    async with serving() as address, peer(address) as aborted:
        assert await aborted.hear() is None
        async with peer(address) as ann:
            assert (await ann.sit("Ann"))["seat"] == 0


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's TCP_INFO")
RETRANSMITS, BACKOFF = 2, 4  # the places of these counts in TCP_INFO
SO_ATTACH_FILTER = 26


@asynccontextmanager
async def over_tcp():
    """Yield a host, a seated client that promised no heartbeat, and the host's end of its link."""
    with listening("127.0.0.1", 0) as listeners, trio.fail_after(TIMEOUT):
        async with open_host(Settings(), listeners) as host:
            async with peer(Address(*listeners[0].getsockname())) as ann:
                await ann.sit("Ann")
                (link,) = host._connections
                yield host, ann, link


async def until_tried_twice(link, count):
    while link.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 8)[count] < 2:
        await trio.sleep(0.01)


def lose_all_packets(sock):
    """Have the system discard all that comes for this socket, as if its cable were pulled."""
    accept_nothing = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))  # BPF's `ret 0`
    program = struct.pack("HP", 1, ctypes.addressof(accept_nothing))
    sock.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)


@linux_only
async def test_a_live_client_that_does_not_read_is_not_taken_for_dead(monkeypatch):
    monkeypatch.setattr(connection, "DEAD_LINK_SECONDS", -1)
    async with over_tcp() as (_, _, link):
        while not link.unsent:
            link.send(b"x" * 100_000)
            await wait_all_tasks_blocked()
        await until_tried_twice(link, BACKOFF)
        assert link.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 0
        assert not link.is_dead()


@linux_only
async def test_a_client_that_acknowledges_nothing_for_long_is_dropped(monkeypatch):
    monkeypatch.setattr(connection, "DEAD_LINK_SECONDS", TIMEOUT)
    async with over_tcp() as (host, ann, link):
        lose_all_packets(ann.stream.socket)
        link.send(b"x")
        await until_tried_twice(link, RETRANSMITS)
        assert not link.is_dead()

        monkeypatch.setattr(connection, "DEAD_LINK_SECONDS", 0)
        assert link.is_dead()
        monkeypatch.setattr(connection, "LINGER_SECONDS", 0)
        monkeypatch.setattr("nlk_server.host.HELLO_SECONDS", 0)  # between its looks at a link
        while host.lobby.roster.by_name.get("Ann").link:
            await trio.sleep(0.01)


async def test_quick_moves_are_told_together_and_soon_while_a_slow_one_is_told_at_once(mock_clock):
    async def make_a_move():
        # The clock stands still, so a prompt that was held would never come.
        prompt = await ann.until("turn")
        await ann.say("move", turn=prompt["turn"], move=prompt["legal"][0])
        await wait_all_tasks_blocked()

    async def has_news():
        await wait_all_tasks_blocked()
        if not watcher.stream.socket.is_readable():
            return False
        watcher.buffer += await watcher.stream.receive_some(1 << 20)
        return True

    async with (
        open_host(Settings(players=4, bots=3, seed="tests")) as host,
        peer(InProcess(host)) as ann,
        peer(InProcess(host)) as watcher,
    ):
        await ann.sit("Ann")
        await watcher.sit("Bob", watch=True)
        await ann.say("ready")
        await make_a_move()
        assert await has_news()
        await make_a_move()
        await make_a_move()
        assert not await has_news()
        mock_clock.jump(QUICK_SECONDS)
        assert await has_news()
        mock_clock.jump(QUICK_SECONDS)
        await make_a_move()
        assert await has_news()

        await make_a_move()
        await watcher.say("get_view")
        events = []
        while (message := await watcher.hear())["type"] != "view":
            events += message.get("events", [])
        assert len(events) == len(host.lobby.tables.find("main").deal.events)
