"""Who a client is at a host, and which secrets it shows there."""

import json
import logging
import shutil
from contextlib import asynccontextmanager

import msgpack
import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from nlk_client import Address, ClientError, Reconnecting, Ticket, connect
from nlk_client.connection.fetching import fetch_pages
from nlk_client.connection.saved_identity import connect_with_saved_token
from nlk_client.connection.token_store import Origin, claim_ticket
from nlk_client.i18n import Translator
from nlk_client.recent_hosts import RecentHost, recent_hosts, remember_host
from nlk_net.protocol.replies import Events, Prompt, Tables, Welcome
from nlk_net.protocol.requests import Join, ListTables, Move, Ready
from nlk_server.host import open_host
from nlk_server.lobby.password import GUESSES
from nlk_server.lobby.sign_in import SignIn
from nlk_server.settings import Settings
from tests.support.network import Network
from tests.support.processes import ROOT

SOLO = {"players": 4, "bots": 3, "seed": "s"}
HERE, THERE = Address("here.test"), Address("there.test")
GUEST = "You play as a guest"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def ignore_challenge(host):
    """Have a host sign clients in as release ab7dc93 does."""
    sign_in = host.lobby.sign_in

    def hello(link, request, now):
        request.challenge = False
        SignIn.hello(sign_in, link, request, now)

    sign_in.hello = hello


@asynccontextmanager
async def network(*, sealing=True, **settings):
    """Yields a way to a host. Its `heard` has every frame that the host was sent."""
    async with open_host(Settings(**SOLO | settings)) as host, trio.open_nursery() as nursery:
        net = Network(nursery, host)
        net.heard = []
        receive = host.lobby.receive

        def listen(link, body, now):
            net.heard.append(msgpack.unpackb(body))
            receive(link, body, now)

        host.lobby.receive = listen
        if not sealing:
            ignore_challenge(host)
        yield net
        nursery.cancel_scope.cancel()


either_host = pytest.mark.parametrize("sealing", [True, False], ids=["today's", "as released"])


@asynccontextmanager
async def joined(net, name="Ann", *, at=HERE, killed=False, bot=False, password=None):
    with trio.CancelScope() as scope:
        async with connect_with_saved_token(
            at, name, Join(wait=True), bot=bot, password=password, reconnect_seconds=60, via=net
        ) as client:
            client.welcome = await client.receive()
            client.told = str(client.guest_notice or "")
            yield client
            if killed:
                scope.cancel()
                await trio.lowlevel.checkpoint()
    await wait_all_tasks_blocked()


async def until(client, kind):
    while not isinstance(reply := await client.receive(), kind):
        pass
    return reply


async def begin_game(client):
    await client.send(Ready())
    return await until(client, Prompt)


async def finish_game(client):
    while True:
        match await client.receive():
            case Prompt(turn, legal):
                await client.send(Move(turn, legal[0]))
            case Events(events, replay=False) if type(events[-1]).__name__ == "Ended":
                return


async def play(net, **options):
    async with joined(net, **options) as client:
        await client.send(Ready())
        await finish_game(client)
    return client


def counted(net):
    rows = net.host.lobby.accounts.page(0, 0, all_time=True).players
    return {row.name: row.games for row in rows if not row.bot}


def lose_links(net):
    net.cut()
    net.down = False


@either_host
@pytest.mark.parametrize("killed", [False, True])
async def test_a_restored_account_wins_over_the_token_of_a_guest(
    home, sealing, killed, autojump_clock
):
    async with network(sealing=sealing) as net:
        assert (await play(net)).told == ""
        account = (home / "account.json").read_bytes()
        (home / "account.json").write_bytes(b"")
        for _ in range(2):
            assert GUEST in (await play(net, killed=killed)).told
        (home / "account.json").write_bytes(account)
        assert (await play(net)).told == ""
        assert counted(net) == {"Ann": 2}


async def test_a_new_account_takes_over_the_name_seat_and_score_of_its_guest(home, autojump_clock):
    (home / "account.json").touch()
    async with network() as net:
        await play(net, killed=True)
        async with joined(net, killed=True) as guest:
            prompt = await begin_game(guest)
        (home / "account.json").unlink()
        async with joined(net) as ann:
            assert (ann.welcome.name, ann.told) == ("Ann", "")
            assert await until(ann, Prompt) == prompt
            await ann.send(Move(prompt.turn, prompt.legal[0]))
            await finish_game(ann)
            scores = net.host.lobby.tables.find("main").scoreboard.standings
            assert [row.games for row in scores if row.name == "Ann"] == [2]
        assert counted(net) == {"Ann": 1}


@either_host
async def test_a_copied_account_wins_over_the_machines_own_token(
    home, monkeypatch, sealing, autojump_clock
):
    async with network(sealing=sealing) as net:
        await play(net)
        laptop = home.with_name("laptop")
        monkeypatch.setenv("NLK_HOME", str(laptop))
        assert (await play(net, killed=True)).welcome.name == "Ann 2"
        shutil.copy(home / "account.json", laptop)
        await play(net)
        assert counted(net) == {"Ann": 2, "Ann 2": 1}


@either_host
@pytest.mark.parametrize("second", [{}, {"name": "ann"}, {"at": THERE}, {"bot": True}], ids=str)
async def test_a_second_window_is_a_guest_and_the_next_join_is_not(sealing, second, autojump_clock):
    async with network(sealing=sealing, bots=0) as net:
        async with joined(net, killed=True) as first, joined(net, **second) as other:
            assert other.welcome.name.lower() == "ann 2"
            assert (first.told, "Another nlk on this machine" in other.told) == ("", True)
            assert net.host.lobby.roster.by_name.get("Ann").link
        async with joined(net) as again:
            assert (again.welcome.name, again.told) == ("Ann", "")


@either_host
async def test_a_second_window_stays_itself_over_a_lost_link(sealing, autojump_clock):
    async with network(sealing=sealing, bots=0) as net, joined(net), joined(net) as second:
        lose_links(net)
        assert (await until(second, Welcome)).token == second.welcome.token
        assert str(second.guest_notice) == second.told


@pytest.mark.parametrize(("sealing", "keeps_token"), [(True, True), (True, False), (False, True)])
async def test_the_seat_comes_back_from_a_dead_link_and_at_a_new_address(
    home, sealing, keeps_token, autojump_clock
):
    async with network(sealing=sealing) as net:
        async with joined(net, killed=True) as ann:
            prompt = await begin_game(ann)
            lose_links(net)
        assert net.host.lobby.roster.by_name.get("Ann").link
        if not keeps_token:
            shutil.rmtree(home / "tokens")
        async with joined(net, at=THERE) as again:
            assert (await until(again, Prompt), again.told) == (prompt, "")
            assert (again.welcome.token == ann.welcome.token) == keeps_token


async def test_a_laptop_that_wakes_does_not_take_the_seat_back(home, monkeypatch, autojump_clock):
    async with network() as net, joined(net) as laptop:
        lose_links(net)
        shutil.copytree(home, home.with_name("desk"), ignore=shutil.ignore_patterns("tokens"))
        monkeypatch.setenv("NLK_HOME", str(home.with_name("desk")))
        async with joined(net) as desk:
            with pytest.raises(ClientError, match="somewhere else"):
                await until(laptop, Welcome)
            assert await begin_game(desk)


async def test_a_folder_with_no_room_for_tokens_keeps_the_account_and_two_players(
    home, autojump_clock
):
    (home / "tokens").touch()
    async with network() as net:
        await play(net)
        async with joined(net) as first, joined(net) as second:
            assert (first.told, second.welcome.name) == ("", "Ann 2")
            assert "Ann is still connected" in second.told
        assert counted(net) == {"Ann": 1}


async def test_a_released_client_beside_this_one_keeps_its_seat(home, autojump_clock):
    secret = b"s" * 32
    (home / "account.json").write_text(json.dumps({"version": 1, "secret": secret.hex()}))
    with claim_ticket(home / "tokens", f"{HERE} person Ann", "play main") as ticket:
        async with (
            network() as net,
            connect(net, name="Ann", ticket=ticket, account_secret=secret),
            joined(net) as second,
        ):
            assert (second.welcome.name, GUEST in second.told) == ("Ann 2", True)


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (b"", "empty or damaged. Put back a copy"),
        (b"{", "empty or damaged. Put back a copy"),
        (b'{"version": 9}', "Upgrade nlk"),
        ("a folder", "Make it a file that you can read"),
        ("no folder", "set NLK_HOME"),
    ],
)
async def test_a_guest_is_told_the_cause_and_the_remedy(home, content, remedy, autojump_clock):
    if content == "a folder":
        (home / "account.json").mkdir()
    elif content == "no folder":
        home.rmdir()
        home.touch()
    else:
        (home / "account.json").write_bytes(content)
    async with network() as net, joined(net) as ann:
        assert all(part in ann.told for part in (GUEST, "account.json", remedy))
        with Translator("uk").in_use():
            assert "як гість" in str(ann.guest_notice)
            assert remedy not in str(ann.guest_notice)


def tokens_in(frames):
    return [name for frame in frames for name in ("token", "token_id") if name in frame]


@either_host
@pytest.mark.parametrize("other_seals", [True, False])
async def test_another_host_at_the_address_is_offered_no_token(
    sealing, other_seals, autojump_clock
):
    async with network(sealing=sealing) as net, network(sealing=other_seals) as other:
        first = net.host
        async with (
            joined(net, killed=True) as ann,
            connect(net, name="Bot", reconnect_seconds=60) as bot,
        ):
            await until(bot, Welcome)
            net.host = other.host
            lose_links(net)
            for client in (ann, bot):
                await until(client, Reconnecting)
                assert (await until(client, Welcome)).table is None
        async with network(sealing=other_seals) as third, joined(third):
            assert tokens_in(other.heard + third.heard) == []
        net.host = first
        async with joined(net) as again:
            assert again.welcome.token == ann.welcome.token


@either_host
async def test_a_host_that_only_claims_the_id_learns_nothing_that_works(sealing, autojump_clock):
    async with network() as net, network(sealing=sealing) as impostor:
        ticket = Ticket()
        async with connect(net, name="Ann", ticket=ticket):
            token = ticket.token
            impostor.host.lobby.sign_in.host_id = net.host.lobby.sign_in.host_id
            async with connect(impostor, name="Ann", ticket=ticket):
                assert ticket.token != token
        assert token not in str(impostor.heard)
        assert tokens_in(impostor.heard) == (["token_id"] if sealing else [])


@either_host
async def test_a_token_of_format_1_returns_the_seat_and_is_then_filed_by_id(
    home, sealing, autojump_clock
):
    async with network(sealing=sealing) as net:
        async with joined(net, killed=True) as ann:
            prompt = await begin_game(ann)
        shutil.rmtree(home)
        with claim_ticket(home / "tokens", f"{HERE} person Ann", "play main") as ticket:
            ticket.save("", "")
        (old,) = home.glob("tokens/*.json")
        old.write_text(json.dumps({"version": 1, "token": ann.welcome.token, "place": "play main"}))
        async with network(sealing=sealing) as other, joined(other):
            assert ann.welcome.token not in str(other.heard)
        async with joined(net) as again:
            assert await until(again, Prompt) == prompt
            assert "join again" in again.told  # The seat is not the new account's.
        assert not old.exists()


@either_host
@pytest.mark.parametrize("password", [None, "titok"])
async def test_a_password_goes_only_where_it_is_asked_for(
    sealing, password, caplog, autojump_clock
):
    caplog.set_level(logging.INFO)
    async with network(sealing=sealing, password=password) as net:
        async with joined(net, password="titok"), connect(net, name="B", password="titok"):
            for _ in range(GUESSES + 1):
                await fetch_pages(net, ListTables, Tables, "titok")
        assert "password" not in net.heard[0]
        assert ("titok" in str(net.heard)) == (password is not None)
    assert "password" not in caplog.text


def test_recent_hosts_of_each_format_open_and_a_newer_file_stays(home):
    file = home / "recent-hosts.json"
    shutil.copy(ROOT / "tests/data/ab7dc93/home/recent-hosts.json", file)
    remember_host(RecentHost("a:1", "Оксана", "uk"))
    assert recent_hosts()[::2] == [("a:1", "Оксана", "uk"), ("127.0.0.1:27494", None, None)]
    shutil.copy(ROOT / "tests/data/recent-hosts-2.json", file)
    assert recent_hosts() == [("a:1", "Оксана", "uk"), ("b:2", None, None)]
    file.write_text('{"version":2,"hosts":["a"],"names":{"a":"\\u001b"},"languages":{"a":"xx"}}')
    assert recent_hosts() == [("a", None, None)]
    file.write_text('{"version":3}')
    remember_host(RecentHost("a:1"))
    assert (recent_hosts(), file.read_text()) == ([], '{"version":3}')


def test_a_token_file_of_format_2_opens(home):
    with claim_ticket(home, "ann", "a") as ticket:
        ticket.save("", "")
    shutil.copy(ROOT / "tests/data/token-2.json", next(home.glob("*.json")))
    with claim_ticket(home, "ann", "a") as ticket:
        assert (ticket.token, ticket.origin) == ("token", Origin("id", "label", sealing=True))
