import json
import re

import httpx
import pytest
import trio

from benchmarks.visitor import ConnectionClosed, ConnectionRejected, Visitor
from nlk_client.model.actions import ACTIONS
from nlk_client.web import gateway, page_link, visit
from nlk_client.web.cookie import CookieCodec, new_identity
from nlk_client.web.messages import Entry
from nlk_client.web.page_files import STATIC
from nlk_net.game.cards import ORDER
from nlk_net.protocol.requests import Hello
from nlk_server.host import InProcess, open_host
from nlk_server.lobby.password import GUESSES
from nlk_server.settings import Limits, Settings
from tests.support.gateway import AT_ONCE, serving, sitting, told
from tests.support.processes import ROOT, TIMEOUT

pytestmark = pytest.mark.usefixtures("patient_gateway")
ANN, BOB = "192.0.2.1", "192.0.2.2"


async def until(condition):
    while not condition():
        await trio.sleep(0.005)


async def until_closed(page):
    with pytest.raises(ConnectionClosed):
        await page.until(lambda _: False)


async def test_no_view_holds_a_card_of_anothers_hand_and_a_repeated_tap_plays_once():
    async with serving(players=4, bots=3) as (lobby, port), sitting(port, "Ann") as page:
        await page.tap("ready")
        await page.until(lambda _: page.moves)
        table, checked, played = lobby.tables.find("main"), 0, []
        while page.moves:
            move, game = page.moves[0], table.deal.game
            if game.view(0).trump:
                hidden = {card for seat in range(3) for card in game.view(seat).hand}
                drawn = {
                    part: v
                    for part, v in page.view.items()
                    if part not in ("words", "previews", "announcements")
                }
                assert hidden & set(re.findall(r'"(\w+)"', json.dumps(drawn))) & set(ORDER) == set()
                checked += bool(hidden)
            deal, moves_before = table.deal, len(table.deal.moves)
            if played:  # a tap that was meant for the decision before
                await page.tap("move", page.moves[-1]["move"], turn=played[-1])
            for _ in range(2):
                await page.tap("move", move["move"], turn=move["turn"])
            played.append(move["turn"])
            await page.until(
                lambda _: "ready" in page.actions or any(m["turn"] > played[-1] for m in page.moves)
            )
            assert deal.moves[moves_before] == move["move"]
            assert not told("Your time")(page.view)
        assert checked > 2
        assert told("Game over")(page.view)
        assert not told("shuffle")(page.view)


async def test_a_name_gets_nobody_anothers_seat_and_a_cookie_gets_the_account_back():
    async with serving() as (lobby, port), sitting(port, "Ann") as ann:
        account = lobby.roster.by_name.get("Ann").account
        async with sitting(port, "Ann") as other:
            assert other.view["seats"][0]["name"] == "Ann 2"
        await ann.tap("quit")
        await ann.until(lambda view: "ending" in view)
        await until(lambda: not lobby.roster.by_name.get("Ann").link)
        lobby.forget(lobby.roster.by_name.get("Ann"), 0)
        assert await ann.visitor.enter() is None
        assert lobby.roster.by_name.get("Ann").account == account


async def test_bans_and_limits_follow_each_visitors_own_address():
    async with serving(limits=Limits(per_address=2)) as (lobby, port):
        async with sitting(port, "Ann", f"203.0.113.9, {ANN}") as ann:
            assert lobby.roster.by_name.get("Ann").source == ANN
            assert await Visitor(port, ANN).enter("Two") is None
            assert "limit of 2" in (await Visitor(port, ANN).enter("Three"))["text"]
            lobby.admin.bans.add(BOB)
            assert "banned" in (await Visitor(port, BOB).enter("Bob"))["text"]
            ann.visitor.headers["X-Forwarded-For"] = BOB
            assert "banned" in (await ann.visitor.enter())["text"]


async def test_a_visitor_cannot_claim_an_address():
    async with serving(proxies=()) as (lobby, port), sitting(port, "Ann", ANN):
        assert lobby.roster.by_name.get("Ann").link.address == "127.0.0.1"


async def test_a_change_of_network_keeps_the_seat():
    async with serving(players=4, bots=3) as (lobby, port), sitting(port, "Ann", ANN) as ann:
        await ann.tap("ready")
        await ann.until(lambda _: ann.moves)
        ann.visitor.headers["X-Forwarded-For"] = BOB
        assert await ann.visitor.enter(**AT_ONCE) is None
        async with ann.visitor.page() as again:
            await again.until(lambda _: again.moves)
            assert (again.moves, lobby.roster.by_name.get("Ann").source) == (ann.moves, BOB)


@pytest.mark.parametrize(
    ("key", "guesses"), [("key", GUESSES), (None, gateway.GUESSES_WITHOUT_KEY)]
)
async def test_one_visitors_wrong_passwords_lock_out_nobody_else(key, guesses, mock_clock):
    # The clock stands still, since time gives guesses back.
    async with serving(key, password="ő") as (_, port):
        guesser = Visitor(port, BOB)
        assert (await guesser.enter("Bob"))["askPassword"]
        texts = [(await guesser.enter("Bob", password="no"))["text"] for _ in range(guesses + 1)]
        assert ["Too many" in text for text in texts] == [False] * guesses + [True]
        ann = Visitor(port, ANN)
        assert await ann.enter("Ann", password="ő") is None
        assert await ann.enter() is None


async def test_another_site_and_a_browser_with_no_cookie_are_refused():
    async with serving() as (_, port):
        visitor = Visitor(port)
        assert "cookies" in (await visitor.post("enter", name="Ann"))["failure"]["text"]
        assert await visitor.enter("Ann") is None
        for origin in ("http://evil.test", "null", f"http://127.0.0.1:{port + 1}", ""):
            visitor.headers["Origin"] = origin
            assert await visitor.post("enter") == 403
            with pytest.raises(ConnectionRejected):
                async with visitor.page():
                    pass


@pytest.mark.parametrize(
    "entry",
    [{"name": "x" * 600}, {"name": 5}, {"settings": {"pace": -1}}, {"name": "\ud800"}],
    ids=["long", "number", "pace", "surrogate"],
)
async def test_a_bad_entry_is_refused(entry):
    async with serving() as (_, port):
        assert await Visitor(port).post("enter", **entry) == 400


@pytest.mark.parametrize(
    "messages",
    [["x" * 5000], ["[" * 4000], [b"\x00"], ['{"action": 1}'], ['{"action": "alive"}'] * 2000],
    ids=["long", "nested", "binary", "number", "flood"],
)
async def test_a_page_that_misbehaves_is_cut_off_and_its_seat_stays(messages, caplog):
    async with serving() as (lobby, port), sitting(port, "Ann") as page:
        with pytest.raises(ConnectionClosed):  # noqa: PT012
            for message in messages:
                await page.socket.send_message(message)
            await page.until(lambda _: False)
        async with page.visitor.page() as again:
            assert again.view["seats"][0]["name"] == "Ann"
        assert lobby.roster.by_name.get("Ann").link
    assert "Traceback" not in caplog.text


async def test_no_tap_breaks_a_visit(caplog):
    actions = {*ACTIONS, "no such action"} - {"quit"}
    async with serving(players=4, bots=3) as (lobby, port):
        for number, name in enumerate(("", "AS", "main", "\x1b[2J" + "я" * 500, "menu")):
            async with sitting(port, f"Ann {number}") as page:
                for action in sorted(actions):
                    await page.tap(action, name, values={"players": "99", "x": ""})
                await page.tap("rules")
                await page.until(lambda view: (view["dialog"] or {}).get("name") == "rules")
        assert all(player.link for player in lobby.roster)
    assert "Traceback" not in caplog.text


async def test_a_silent_page_keeps_its_lobby_seat_but_not_a_game_waiting(monkeypatch):
    # The game goes on meanwhile, and must not push the news of Ann out of Bob's log.
    monkeypatch.setattr("nlk_client.web.view._MOVES_SHOWN", 1000)
    async with serving(players=4, bots=2) as (lobby, port), sitting(port, "Bob") as bob:
        with monkeypatch.context() as impatient:
            async with sitting(port, "Ann") as ann:
                player = lobby.roster.by_name.get("Ann")
                await ann.tap("ready")
                await until(lambda: player.ready)
                impatient.setattr(visit, "LINGER_IN_GAME_SECONDS", 0)
                with monkeypatch.context() as deaf:
                    deaf.setattr(page_link, "SILENCE_SECONDS", 0)
                    await ann.tap("alive")  # the wait for her next word has the new limit
                    await until_closed(ann)
            await bob.tap("say", "Still there?")
            await bob.until(told("Still there?"))
            assert (player.ready, bool(player.link)) == (True, True)
            await bob.tap("ready")
            await bob.until(told("Ann has gone"))
        assert await ann.visitor.enter() is None
        await bob.until(told("Ann is back"))


async def test_tables_the_owners_controls_and_a_kick():
    async with serving() as (lobby, port), sitting(port, "Ann") as ann:
        await ann.tap("new_table")
        await ann.tap("create_table", values={"name": " "})
        await ann.until(told("one visible character"))
        values = {"name": "den & co", "players": "5", "take": "all", "match": "2"}
        await ann.tap("create_table", values=values)
        await ann.until(lambda view: view["query"] == "?table=den+%26+co")
        assert ann.view["bar"]["notes"] == ["A match to 2 losses", "take all"]
        async with sitting(port, "Bob", table="den & co") as bob:
            await bob.tap("lock")
            await bob.until(told("Only Ann"))
            for action, name in [("add_hard_bot", ""), ("lock", ""), ("mute", "Bob")]:
                await ann.tap(action, name)
            await bob.until(told("Ann muted you."))
            assert told("Badger")(bob.view)
            assert "bots" not in bob.actions
            await ann.tap("remove_bot", "Badger")
            await ann.tap("kick", "Bob")
            await bob.until(lambda view: "ending" in view)
        assert (bob.view["ending"]["askTable"], "--" in bob.view["ending"]["text"]) == (True, False)
        assert len(lobby.tables.find("den & co").seating.seats) == 1


async def test_each_visitor_has_their_own_language_and_can_switch():
    async with (
        serving() as (_, port),
        sitting(port, "Оля", languages=["de", "uk-UA", "en"]) as olia,
    ):
        async with sitting(port, "Bob") as bob:
            await olia.until(told("Bob сідає"))
            await olia.tap("language", "en")
            await olia.until(told("Waiting for"))
            assert "Bob sits down." in [line["text"] for line in olia.view["log"]]
            await bob.tap("add_bot")
            await olia.until(told("(a bot) sits down"))
            assert olia.view["settings"]["language"] == "en"


async def test_the_page_is_small_strict_and_all_its_own():
    assert sum(path.stat().st_size for path in STATIC.iterdir()) < 200_000
    texts = "".join(path.read_text("utf-8") for path in STATIC.iterdir())
    assert set(re.findall(r"https?://[\w.]+", texts)) == {"http://www.w3.org"}
    async with (
        serving() as (_, port),
        httpx.AsyncClient(trust_env=False, verify=False, timeout=TIMEOUT) as client,
    ):
        url = f"http://127.0.0.1:{port}"
        policy = (await client.get(url)).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert (await client.get(f"{url}/..%2fapp.py")).status_code == 404
        started = await client.post(f"{url}/start", json={}, headers={"Origin": url})
        assert re.search("HttpOnly.*SameSite=strict", started.headers["set-cookie"])


@pytest.mark.parametrize("same_host", [True, False])
async def test_a_cookies_token_goes_to_its_host_at_any_address_and_to_no_other(same_host, nursery):
    identity, caller = new_identity(), gateway.Caller(address=ANN, page="")
    async with open_host(Settings()) as first, open_host(Settings()) as second:
        await gateway.Gateway(InProcess(first), None, nursery).enter(
            identity, Entry(name="Ann"), caller
        )
        token, identity.host = identity.token, "its old address"
        host = first if same_host else second
        asked_for = []
        find = host.lobby.roster.with_token_id
        host.lobby.roster.with_token_id = lambda id: asked_for.append(id) or find(id)
        await gateway.Gateway(InProcess(host), None, nursery).enter(identity, Entry(), caller)
        assert (any(asked_for), identity.token == token) == (same_host, same_host)


async def test_a_visitor_at_a_host_with_no_accounts_is_told_that_they_are_a_guest():
    async with serving() as (lobby, port):
        hello = lobby.sign_in.hello
        lobby.sign_in.hello = lambda link, said, now: hello(link, Hello(1, said.name), now)
        async with sitting(port, "Оля", languages=["uk"]) as page:
            await page.until(told("як гість"))
            assert "немає облікових записів" in page.view["lesson"]["text"]
            await page.tap("read_lesson")
            await page.until(lambda view: view["lesson"] is None)


def test_a_cookie_of_format_2_names_its_tokens_host():
    cookie = (ROOT / "tests/data/cookie-2.txt").read_text().strip()
    identity = CookieCodec(b"secret").read(cookie)
    assert (identity.token, identity.origin.host, identity.origin.sealing) == ("token", "id", True)


def test_a_cookie_of_format_1_opens_and_only_with_its_secret():
    cookie = (ROOT / "tests/data/cookie-1.txt").read_text().strip()
    identity = CookieCodec(b"secret").read(cookie)
    assert (identity.name, identity.token, identity.password) == ("Оля", "token", "ő")
    assert CookieCodec(b"other").read(cookie) is None
    assert CookieCodec(b"secret").read("é") is None
