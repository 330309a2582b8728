"""Who gets in when the gateway or the host is full, and two gateways at one host."""

from contextlib import AsyncExitStack, ExitStack, asynccontextmanager

import pytest
import trio

from benchmarks.visitor import Visitor
from nlk_client.connection.fetching import accepts_key
from nlk_client.web import admission, connection_limits, page_link, server, visit
from nlk_client.web.cookie import CookieCodec, new_identity
from nlk_client.web.serving import serve
from nlk_client.web.shares import Shares
from nlk_client.web.site import Site
from nlk_net.io.listeners import listening
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Limits, Settings
from tests.support.gateway import config_with_no_host
from tests.support.peer import peer
from tests.support.processes import TIMEOUT

AT_ONCE = {"settings": {"pace": 0}}
HOME, CAFE, ELSEWHERE = "192.0.2.1", "192.0.2.2", "192.0.2.3"


@pytest.fixture(autouse=True)
def _patient_gateway(monkeypatch):
    monkeypatch.setattr(page_link, "SILENCE_SECONDS", TIMEOUT)
    monkeypatch.setattr(visit, "LINGER_IN_GAME_SECONDS", TIMEOUT)


@asynccontextmanager
async def hosting(**settings):
    settings = Settings(seed="web", gateway_key="key", **{"players": 4, "bots": 3} | settings)
    with trio.fail_after(TIMEOUT):
        async with open_host(settings) as host:
            yield host


@asynccontextmanager
async def gateway(host, port=0):
    """Yields the port of a gateway, which ends with the block as if it were killed."""
    with listening("127.0.0.1", port) as listeners:
        port = listeners[0].getsockname()[1]
        proxies = frozenset({"127.0.0.1"})
        site = Site(secret=b"secret", address="http://lan.test/", proxies=proxies, port=port)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.serve, listeners, None, site, InProcess(host), "key")
            yield port
            nursery.cancel_scope.cancel()


async def in_a_game(port, address):
    """Return Ann, who has closed her page at her move, and the moves that she was offered."""
    ann = Visitor(port, address)
    assert await ann.enter("Ann", **AT_ONCE) is None
    async with ann.page() as page:
        await page.tap("ready")
        await page.until(lambda _: page.moves)
    return ann, page.moves


async def moves_on_return(visitor):
    assert await visitor.enter(**AT_ONCE) is None
    async with visitor.page() as page:
        await page.until(lambda _: page.moves)
    return page.moves


async def until(condition):
    while not condition():
        await trio.sleep(0.005)


async def test_a_newcomer_past_a_limit_is_told_which_in_their_language(monkeypatch):
    monkeypatch.setattr(admission, "MAX_VISITS_PER_ADDRESS", 2)
    monkeypatch.setattr(admission, "MAX_VISITS", 3)
    async with hosting() as host, gateway(host) as port:
        addresses = [HOME, HOME, HOME, CAFE, CAFE]
        failures = [await Visitor(port, each).enter("A", languages=["uk"]) for each in addresses]
        assert len(host.lobby.roster) == 3
    assert [bool(failure) for failure in failures] == [False, False, True, False, True]
    assert "З вашої мережі" in failures[2]["text"]
    assert "немає вільних місць" in failures[4]["text"]
    # A page that retries would show only that it has no connection.
    assert (failures[2]["retry"], failures[4]["retry"]) == (False, False)


@pytest.mark.parametrize("limit", ["MAX_VISITS", "MAX_VISITS_PER_ADDRESS"])
async def test_a_change_of_network_keeps_the_seat_at_a_full_gateway(limit, monkeypatch):
    async with hosting() as host, gateway(host) as port:
        ann, moves = await in_a_game(port, HOME)
        assert await Visitor(port, CAFE).enter("Bob", table="den") is None
        monkeypatch.setattr(admission, limit, 1)
        assert await Visitor(port, CAFE).enter("Cy", table="den")
        ann.headers["X-Forwarded-For"] = CAFE
        assert await moves_on_return(ann) == moves


@pytest.mark.parametrize("limit", ["MAX_VISITS", "MAX_VISITS_PER_ADDRESS", "the host's"])
async def test_only_the_seated_return_to_a_restarted_gateway_that_has_filled(limit, monkeypatch):
    limits = Limits(connections=3) if limit == "the host's" else Limits()
    async with hosting(limits=limits) as host:
        async with gateway(host) as port:
            ann, moves = await in_a_game(port, HOME)
            watcher, leaver = Visitor(port, HOME), Visitor(port, HOME)
            assert await watcher.enter("Wes", watch=True) is None
            assert await leaver.enter("Lee", table="den") is None
            async with leaver.page() as page:
                await page.tap("quit")
                await page.until(lambda view: "ending" in view)
        await until(lambda: host._limits._inside == 0)
        if limit != "the host's":
            monkeypatch.setattr(admission, limit, 3)
        async with gateway(host, port):
            for name in ("Bob", "Cy", "Di"):
                assert await Visitor(port, HOME).enter(name, table="new") is None
            for unseated in (watcher, leaver):
                failure = await unseated.enter(table="den")
                assert ("Try again" in failure["text"], failure["retry"]) == (True, False)
            assert host.lobby.roster.by_name.get("Lee").table is None
            assert await moves_on_return(ann) == moves


async def test_the_reserve_has_an_end_at_which_a_seated_page_keeps_trying(monkeypatch):
    async with hosting() as host:
        async with gateway(host) as port:
            visitors = [Visitor(port, HOME) for _ in range(3)]
            for number, visitor in enumerate(visitors):
                assert await visitor.enter(f"v{number}", table="den") is None
        monkeypatch.setattr(admission, "MAX_VISITS", 1)
        async with gateway(host, port):
            first, second, third = [await visitor.enter(table="den") for visitor in visitors]
    assert (first, second, third["retry"]) == (None, None, True)


async def test_idle_connections_make_room_for_a_player_and_an_open_page_never_does(monkeypatch):
    monkeypatch.setattr(connection_limits, "MAX_CONNECTIONS", 4)
    async with hosting() as host, gateway(host) as port, AsyncExitStack() as streams:
        ann, moves = await in_a_game(port, HOME)
        bob = Visitor(port, CAFE)
        assert await bob.enter("Bob", table="den") is None
        async with bob.page() as page:
            idle = [await trio.open_tcp_stream("127.0.0.1", port) for _ in range(10)]
            for stream in idle:
                await streams.enter_async_context(stream)
            assert await idle[6].receive_some() == b""
            assert await moves_on_return(ann) == moves
            await page.tap("say", "Still here")
            await page.until(lambda view: view["chat"])


async def test_room_is_made_by_the_address_that_has_the_most_connections(monkeypatch):
    monkeypatch.setattr(connection_limits, "MAX_CONNECTIONS", 4)
    monkeypatch.setattr(connection_limits, "MAX_CONNECTIONS_PER_ADDRESS", 3)
    limits, held = connection_limits.ConnectionLimits(), []
    with ExitStack() as connections:
        for source in (HOME, CAFE, CAFE, CAFE, CAFE, ELSEWHERE):
            assert limits.make_room(source)
            held.append(connections.enter_context(limits.counting(source)))
        ended = [connection.scope.cancel_called for connection in held]
        assert ended == [False, True, True, False, False, False]
        for connection in held:
            limits.protect(connection)
        assert not limits.make_room(HOME)


async def test_the_taps_of_a_visitor_in_debt_wait_and_the_others_do_not(monkeypatch):
    made, of_new_visit = [], Shares.of_new_visit
    monkeypatch.setattr(
        Shares, "of_new_visit", lambda *given: made.append(of_new_visit(*given)) or made[-1]
    )
    async with hosting(bots=0) as host, gateway(host) as port:
        pest, ann = Visitor(port, CAFE), Visitor(port, HOME)
        assert [await pest.enter("Pest"), await ann.enter("Ann")] == [None, None]
        async with pest.page() as pests_page, ann.page() as page:
            own_seconds = made[0].budgets[0].seconds
            own_seconds.left = -TIMEOUT
            for text in ("It may already be waiting for this.", "Too late"):
                await pests_page.tap("say", text)
            for text in ("One", "Two"):
                await page.tap("say", text)
                await page.until(lambda view, text=text: text in str(view["chat"]))
            assert "Too late" not in str(page.view["chat"])


async def test_a_gateway_can_check_its_key_at_a_full_host():
    async with hosting(limits=Limits(connections=1)) as host, peer(InProcess(host)):
        assert await accepts_key(InProcess(host), "key")


async def test_a_flood_of_entries_from_their_address_does_not_keep_a_player_out(mock_clock):
    # The clock stands still, since time gives entries back.
    gate = admission.Admission()

    def entries_allowed(secrets, *, returning):
        allowed = 0
        for secret in secrets:
            try:
                gate.count_entry(secret, HOME, returning=returning)
                allowed += 1
            except admission.Unreachable:
                pass
        return allowed

    assert entries_allowed(map(str, range(500)), returning=False) == 120
    assert entries_allowed(["pest"] * 500, returning=True) == 30
    assert entries_allowed(["Ann"], returning=True) == 1


async def test_ipv4_visitors_whom_a_proxy_spells_as_ipv6_are_each_their_own(monkeypatch):
    monkeypatch.setattr(admission, "MAX_VISITS_PER_ADDRESS", 1)
    async with hosting() as host, gateway(host) as port:
        host.lobby.admin.bans.add(ELSEWHERE)
        assert await Visitor(port, f"::ffff:{HOME}").enter("Ann") is None
        assert await Visitor(port, f"::ffff:{CAFE}").enter("Bob") is None
        assert "your network" in (await Visitor(port, HOME).enter("Cy"))["text"]
        assert "banned" in (await Visitor(port, f"::ffff:{ELSEWHERE}").enter("Di"))["text"]
        assert host.lobby.roster.by_name.get("Ann").link.address == HOME


class Tab(Visitor):
    """A tab of a browser, which sends all its cookies to every port of a machine."""

    def __init__(self, port, cookies):
        super().__init__(port)
        self._cookies = cookies

    async def post(self, path, **entry):
        self.headers["Cookie"] = "; ".join(self._cookies.values())
        answer = await super().post(path, **entry)
        self._cookies[self.headers["Cookie"].partition("=")[0]] = self.headers["Cookie"]
        return answer


async def test_two_gateways_on_one_machine_seat_one_browsers_two_players_at_one_table():
    async def play(tab):
        assert await tab.enter(**AT_ONCE) is None  # It gives no name, as after a reload.
        async with tab.page() as page:
            await page.tap("ready")
            played = 0
            while not (played and "ready" in page.actions):
                await page.receive()
                if page.moves and (move := page.moves[0])["turn"] > played:
                    played = move["turn"]
                    await page.tap("move", move["move"], turn=played)
            seen[page.view["seats"][0]["name"]] = {seat["name"] for seat in page.view["seats"]}

    cookies, seen = {}, {}
    async with hosting(bots=2) as host, gateway(host) as first, gateway(host) as second:
        tabs = {"Ann": Tab(first, cookies), "Bob": Tab(second, cookies)}
        for name, tab in tabs.items():
            assert not (await tab.post("start"))["returning"]
            assert await tab.enter(name, **AT_ONCE) is None
        async with trio.open_nursery() as nursery:
            for tab in tabs.values():
                nursery.start_soon(play, tab)
    assert seen["Ann"] == seen["Bob"] > {"Ann", "Bob"}


async def test_a_player_finds_their_seat_at_another_port_of_the_machine():
    async with hosting() as host, gateway(host) as second:
        async with gateway(host) as first:
            ann, moves = await in_a_game(first, HOME)
        tab = Tab(second, {"first": ann.headers["Cookie"]})
        assert (await tab.post("start"))["name"] == "Ann"
        assert await moves_on_return(tab) == moves


async def test_gateways_that_share_a_secret_name_their_cookies_apart(nursery):
    config = config_with_no_host()
    started, cookies = [], {}
    for _ in range(2):
        nursery.start_soon(serve, config, started.append)
    await until(lambda: len(started) == 2)
    for each in started:
        await Tab(each.port, cookies).post("start")
    assert len(cookies) == 2


def test_a_cookie_whose_name_has_no_port_still_brings_its_visitor_straight_back():
    codec, identity = CookieCodec(b"secret", 7080), new_identity()
    identity.entered_at = 5
    assert codec.find({codec.name.removesuffix("-7080"): codec.write(identity)}) == identity
