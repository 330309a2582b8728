import errno
import socket
from contextlib import AsyncExitStack

import pytest
import trio

from nlk_net.sharing import source_of
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Limits, Settings
from tests.support.peer import Peer, peer, serving
from tests.support.rig import Rig


def test_a_password_is_needed_for_hello_a_token_and_the_table_list():
    rig = Rig(password="jelsző")
    ann = rig.hello("Ann", password="jelszo\u030b")
    assert ann.say("list_tables")[0]["type"] == "tables"
    for wrong in (None, "guess"):
        for kind in ("hello", "list_tables"):
            guest = rig.connect()
            code = guest.refused(kind, protocol=1, name="B", token=ann.token, password=wrong)
            assert (code, guest.closed) == ("wrong_password", True)
    assert not ann.closed


def test_password_guesses_are_limited_by_address_and_spare_those_who_come_back():
    rig = Rig(password="right")

    def attempt(password, source="192.0.2.1", **fields):
        reply = rig.connect(source).say("hello", protocol=1, name="A", password=password, **fields)
        return reply[0].get("code", "welcome")

    ann = rig.hello("Ann", password="right")
    assert {attempt(None) for _ in range(50)} == {"wrong_password"}
    assert {attempt("wrong") for _ in range(20)} == {"wrong_password"}
    assert attempt("right") == "too_many_guesses"
    assert attempt("right", source="192.0.2.2") == attempt("right", token=ann.token) == "welcome"
    rig.wait(6)
    assert attempt("right") == "welcome"


def test_a_flood_of_messages_closes_the_connection():
    ann = Rig().hello("Ann")
    while not ann.closed:
        ann.say("ping")
    assert ann.last("error")["code"] == "too_many_messages"
    assert len(ann.all("pong")) == 1999


def test_a_bot_that_plays_flat_out_never_meets_the_rate():
    rig = Rig()
    bot = rig.hello("Bot")
    for _ in range(80):  # with no time passing at all
        bot.say("join", table="den", players=4)
        for _ in range(3):
            bot.say("add_bot")
        bot.say("ready")
        rig.play()
        assert bot.say("leave")[-1]["type"] == "left"
        bot.heard.clear()


def test_chat_has_a_rate_of_its_own():
    rig = Rig()
    ann = rig.join("Ann")
    assert {ann.say("chat", text="hi")[0]["type"] for _ in range(20)} == {"chat"}
    assert ann.refused("chat", text="hi") == "too_much_chat"
    rig.wait(1)
    assert ann.say("chat", text="hi")[0]["type"] == "chat"


def test_watchers_are_limited():
    rig = Rig(limits=Limits(watchers=2))
    rig.join("Ann")
    first, _ = (rig.join(name, watch=True) for name in "VW")
    assert rig.hello("X").refused("join", watch=True) == "too_many_watchers"
    first.drop()
    rig.join("Y", watch=True)
    assert "table" not in rig.resume(first).last("welcome")


def test_those_who_queue_and_vanish_do_not_pile_up():
    rig = Rig(players=4, bots=3)
    ann = rig.join("Ann", ready=True)
    for number in range(100):
        rig.join(f"p{number}").drop()
    assert len(ann.table["queue"]) <= 18


def test_an_ipv6_network_counts_as_one_address():
    assert source_of("2001:db8::1") == source_of("2001:db8::ffff:2") != source_of("2001:db8:1::1")
    assert source_of("127.0.0.9") == source_of("::1") != source_of("192.0.2.1")


def test_an_ipv4_address_that_is_spelled_as_ipv6_counts_as_itself():
    assert source_of("::ffff:192.0.2.1") == source_of("::ffff:c000:201") == "192.0.2.1"
    assert source_of("::ffff:127.0.0.1") == source_of("127.0.0.1")
    rig = Rig(gateway_key="key", admin_token="admin")
    rig.connect().say("admin", token="admin", action="ban", target="::ffff:192.0.2.1")
    answers = []
    for address in ("192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"):
        visitor = rig.connect()
        visitor.say("forward", key="key", address=address)
        answers.append(visitor.say("hello", protocol=1, name="Ann")[0].get("code"))
    assert answers == ["banned", "banned", None]


async def test_connections_are_limited_in_all_and_by_address(autojump_clock):
    async def answer(source):
        stream = trio.SocketStream(trio.socket.from_stdlib_socket(host.connect(source)))
        streams.append(stream)
        guest = Peer(stream)
        await guest.say("ping")
        return (await guest.hear()).get("message", "pong")

    streams = []
    async with open_host(Settings(limits=Limits(connections=6, per_address=2))) as host:
        assert [await answer("192.0.2.1") for _ in range(2)] == ["pong"] * 2
        assert "Your address has its limit of 2" in await answer("192.0.2.1")
        await trio.sleep(3)  # The refused connection counts until it is closed.
        assert [await answer("loopback") for _ in range(4)] == ["pong"] * 4
        assert "This host has its limit of 6" in await answer("192.0.2.2")
        await streams[0].aclose()
        await trio.sleep(3)
        assert await answer("192.0.2.1") == "pong"
        for stream in streams:
            await stream.aclose()


@pytest.mark.parametrize("limits", [Limits(connections=2), Limits(per_address=2)])
async def test_past_a_limit_there_is_a_reserve_for_seated_players_alone(limits, autojump_clock):
    async def connect(**hello):
        sock = trio.socket.from_stdlib_socket(host.connect("192.0.2.1"))
        guest = Peer(await streams.enter_async_context(trio.SocketStream(sock)))
        if hello:
            await guest.say("hello", protocol=1, name="Ann", **hello)
        return guest

    async with open_host(Settings(limits=limits)) as host, AsyncExitStack() as streams:
        tokens = []
        for watch in (False, True):
            guest = await connect(token=None)
            tokens.append((await guest.until("welcome"))["token"])
            await guest.say("join", watch=watch)
            await guest.until("table")
        seated, watching = tokens

        # Two silent connections fill the reserve for a while, and a third is refused at once.
        started, waits = trio.current_time(), []
        for guest in reversed([await connect() for _ in range(3)]):
            assert (await guest.hear())["code"] == "too_many_connections"
            waits.append(trio.current_time() - started)
        assert waits[0] == 0 < waits[1] <= waits[2] <= 4
        await trio.sleep(5)

        assert (await (await connect(token=watching)).hear())["code"] == "too_many_connections"
        back = await connect(token=seated)
        assert (await back.hear())["table"] == "main"
        await trio.sleep(15)
        await back.say("ping")
        await back.until("pong")


async def test_hello_must_come_in_ten_seconds_and_pings_do_not_extend_that(autojump_clock):
    async with open_host(Settings()) as host, peer(InProcess(host)) as guest:
        await trio.sleep(8)
        await guest.say("ping")
        assert (await guest.until("error"))["code"] == "silent"
        assert 10 <= trio.current_time() <= 11


@pytest.mark.parametrize("heartbeat", [True, False])
async def test_only_a_client_that_promised_a_heartbeat_must_keep_it(heartbeat, autojump_clock):
    async with open_host(Settings()) as host, peer(InProcess(host)) as guest:
        await guest.say("hello", protocol=1, name="Ann", heartbeat=heartbeat)
        await guest.until("welcome")
        with trio.move_on_after(100):
            assert (await guest.hear())["code"] == "silent"
        assert round(trio.current_time()) == (20 if heartbeat else 100)


async def test_running_out_of_file_descriptors_is_survived(monkeypatch):
    real, failures = socket.socket.accept, [errno.EMFILE]

    def accept(listener):
        if failures:
            raise OSError(failures.pop(), "Too many open files")
        return real(listener)

    monkeypatch.setattr(socket.socket, "accept", accept)
    async with serving() as address, peer(address) as ann:
        assert (await ann.sit("Ann"))["seat"] == 0
    assert not failures
