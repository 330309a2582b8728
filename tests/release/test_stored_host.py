"""Today's host goes on from the store of a killed host of release ab7dc93."""

import hashlib
import json
import shutil
import socket
import ssl
from contextlib import ExitStack
from datetime import datetime

import pytest

from nlk_net.game import Replay
from nlk_server.store.store import locked_store
from nlk_server.table.player import Player
from tests.release.bare_client import BareClient, connect_with_tls
from tests.release.stored import DATA, FLAGS, PASSWORD, PORT, SEEN, after_the_kill
from tests.support.processes import TIMEOUT
from tests.support.rig import Rig

FINGERPRINT = SEEN["fingerprint"]
# These are in the database, in the older log and in the newer log, in this order.
BANS = ["203.0.113.7", "2001:db8::/64", "192.0.2.9"]


@pytest.fixture
def nlk(tmp_path):
    with after_the_kill(tmp_path) as processes:
        yield processes


@pytest.fixture
def host(nlk):
    return nlk.host(*FLAGS)


@pytest.fixture
def resume(host):
    """Return a function that brings a player back by their token."""
    with ExitStack() as clients:

        def come_back(name):
            client = clients.enter_context(connect_with_tls(host.port))
            token = SEEN["tokens"][name]
            client.say("hello", protocol=1, name="Other", token=token, password=PASSWORD)
            assert client.until("welcome")["name"] == name
            client.catch_up()
            return client

        yield come_back


def admin(nlk, *arguments):
    return nlk.start("admin", *arguments, "--data", "store").finish()


def like(old, new):
    """Return the new message without the fields that the old one lacks, as a host may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: like(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [like(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_same_table_and_game(client, name):
    table, events = SEEN["tables"][name], SEEN["events"][name]
    assert like(table, client.latest("table")) == table
    assert like(events, client.events()) == events


def test_a_game_goes_on_with_the_owners_settings_and_the_match(resume):
    olga = resume("Olga")
    pal = resume("Pál")
    resume("Quentin")
    resume("Wanda")
    olga.catch_up()
    assert_same_table_and_game(olga, "Olga")
    table = olga.latest("table")
    assert (table["owner"], table["locked"], table["no_hints"]) == ("Olga", True, True)
    assert (table["muted"], table["queue"], table["watchers"]) == (["Pál"], ["Quentin"], 1)
    assert (table["size"], table["match"], table["rules"]["take"]) == (5, 3, "all")
    assert [standing["games"] for standing in table["standings"]] == [2] * 5

    turn = olga.latest("turn")
    for field in ("turn", "legal", "view"):
        assert like(SEEN["turn"][field], turn[field]) == SEEN["turn"][field]
    olga.say("move", turn=turn["turn"], move=turn["legal"][0])
    assert olga.until("events")["events"][0]["seat"] == table["seat"]
    pal.catch_up()
    pal.say("chat", text="May I?")
    assert pal.until("error")["code"] == "muted"


def test_a_finished_match_and_a_player_who_was_not_ready_are_kept(resume):
    dora = resume("Dora")
    resume("Rita")
    dora.catch_up()
    assert_same_table_and_game(dora, "Dora")
    table = dora.latest("table")
    assert (table["match"], table["queue"]) == (1, ["Rita"])
    assert table["match_loser"] == table["standings"][-1]["name"]


def test_a_game_of_the_ladder_goes_on(resume):
    lena = resume("Lena")
    assert_same_table_and_game(lena, "Lena")
    assert lena.latest("table")["ladder"]


def test_a_kick_still_holds_and_a_leaver_gets_the_seat_back(resume):
    karl = resume("Karl")
    karl.say("join", table="den", watch=True)
    assert karl.until("error")["code"] == "kicked"
    leo = resume("Leo")
    leo.say("join", table="den")
    table = leo.until("table")
    assert table["players"][table["seat"]]["name"] == "Leo"


def test_the_operator_finds_the_players_tables_and_bans(nlk, host):
    for listing in ("players", "tables"):
        rows = [line.split() for line in admin(nlk, listing).splitlines()]
        assert sorted(rows) == sorted(line.split() for line in SEEN[f"admin_{listing}"])
    assert admin(nlk, "bans").split() == ["Address", *sorted(BANS)]


def standings(port, **which):
    with connect_with_tls(port) as client:
        client.say("get_standings", password=PASSWORD, **which)
        return by_name(client.until("standings")["players"])


def by_name(players):
    return sorted(players, key=lambda player: player["name"])


def test_the_standings_and_ratings_are_those_that_the_release_showed(host):
    lists = {"tonight": {}, "all_time": {"all_time": True}, "ladder": {"ladder": True}}
    for name, which in lists.items():
        then = by_name(SEEN["standings"][name])
        assert like(then, standings(host.port, **which)) == then


def test_both_new_ratings_go_on_from_the_stored_one(tmp_path):
    shutil.copytree(DATA / "store", tmp_path / "store")
    # With no time since the kill, the running game of the ladder is not played out.
    with locked_store(tmp_path / "store", calendar=lambda: SEEN["killed_at"]) as store:
        accounts = Rig(store, ladder=True).lobby.accounts
    (then,) = [row for row in SEEN["standings"]["ladder"] if row["name"] == "normal bot"]
    players = [Player(level, True, level) for level in ("normal", "easy", "hard", "expert")]

    def now(**which):
        return next(row for row in accounts.page(0, 0, **which).players if row.name == then["name"])

    before = now(all_time=True)
    accounts.add_game(players, loser=1, now=0)
    after = now(all_time=True)
    assert (after.games, after.losses) == (before.games + 1, before.losses)
    assert then["rating"] < after.rating < then["rating"] + then["uncertainty"]
    assert now(all_time=False, ladder=True).rating == then["rating"]
    accounts.count_for_ladder("id", players, loser=0, timed_out=())
    after = now(all_time=False, ladder=True)
    assert (after.games, after.losses) == (then["games"] + 1, then["losses"] + 1)
    assert then["rating"] - 2 * then["uncertainty"] < after.rating < then["rating"]


def test_an_account_still_holds_its_name(host):
    with connect_with_tls(host.port) as stranger:
        stranger.say("hello", protocol=1, name="Ann", password=PASSWORD)
        assert stranger.until("welcome")["name"] == "Ann 2"


def test_years_later_the_accounts_and_bans_are_left(tmp_path):
    with after_the_kill(tmp_path, seconds=5 * 365 * 24 * 3600) as nlk:
        host = nlk.host(*FLAGS)
        games = {player["name"]: player["games"] for player in standings(host.port, all_time=True)}
        # Bots finish the games that nobody came back to, and those count too.
        for player in SEEN["standings"]["all_time"]:
            assert games[player["name"]] >= player["games"]
        assert admin(nlk, "bans").split() == ["Address", *sorted(BANS)]


def games_in(folder):
    """Return each record's table, setup and moves, the oldest first."""
    games = []
    for path in folder.iterdir():
        data = path.read_bytes()
        header, replay = json.loads(data.splitlines()[0]), Replay.from_record(data)
        games.append((datetime.fromisoformat(header["ended_at"]), header["table"], replay))
    games.sort(key=lambda game: (game[0], game[1], game[2].setup.secret))
    return [(ended, table, replay.setup, replay.moves) for ended, table, replay in games]


def tables_of(games):
    return [table for _, table, _, _ in games]


@pytest.mark.parametrize(
    ("removed", "tables", "bans"),
    [
        (["changes-a.log", "changes-b.log"], ["main", "den", "den"], BANS[:1]),
        (["changes-a.log"], ["main", "den", "den", "attic"], BANS[:2]),
    ],
    ids=["both logs", "the newer log"],
)
def test_each_log_holds_changes_that_are_nowhere_else(nlk, removed, tables, bans):
    for name in removed:
        (nlk.folder / "store" / name).unlink()
    nlk.host(*FLAGS)
    admin(nlk, "export", "games")
    assert tables_of(games_in(nlk.folder / "games")) == tables
    assert admin(nlk, "bans").split() == ["Address", *sorted(bans)]


def test_every_finished_game_is_exported_before_and_after_a_start(nlk):
    then = games_in(DATA / "exported")
    assert tables_of(then) == ["main", "den", "den", "attic", "ladder 1"]
    admin(nlk, "export", "before")
    nlk.host(*FLAGS)
    admin(nlk, "export", "after")
    assert games_in(nlk.folder / "before") == then
    assert games_in(nlk.folder / "after") == then


def test_the_certificate_and_so_the_address_stay_the_same(host):
    assert host.address == f"tls://127.0.0.1:{host.port}/{FINGERPRINT[:32]}"
    with connect_with_tls(host.port) as client:
        certificate = client.connection.getpeercert(binary_form=True)
    assert hashlib.sha256(certificate).hexdigest() == FINGERPRINT


def test_the_gateway_key_stays_the_same_and_a_ban_refuses_a_visitor(nlk, host):
    assert admin(nlk, "gateway-key").strip() == SEEN["gateway_key"]
    with connect_with_tls(host.port) as gateway:
        gateway.say("forward", key=SEEN["gateway_key"], address=BANS[-1])
        gateway.say("hello", protocol=1, name="Eve", password=PASSWORD)
        assert gateway.until("error")["code"] == "banned"


def test_admin_finds_a_host_and_proves_itself_by_the_admin_file(nlk):
    # A host writes this file anew when it starts, so the test stands in for the release's host.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(DATA / "store/tls.pem")
    file = nlk.folder / "store/admin.json"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(TIMEOUT)
        file.write_text(file.read_text().replace(f":{PORT}/", f":{listener.getsockname()[1]}/"))
        command = nlk.start("admin", "bans", "--data", "store")
        with BareClient(context.wrap_socket(listener.accept()[0], server_side=True)) as link:
            assert link.until("admin")["token"] == "6a120412499e20f600a84a5ba92f3177"
            link.say("listing", rows=[[BANS[0]]], total=1)
            assert command.finish().split() == ["Address", BANS[0]]
