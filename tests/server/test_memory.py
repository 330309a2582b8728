"""Accounts, names, ratings, results and the operator."""

import logging
from contextlib import suppress
from itertools import combinations
from random import Random

import msgspec
import pytest

from nlk_client.connection.account import prove
from nlk_net.game import Replay
from nlk_net.io.files import FileProblem
from nlk_net.io.secret_file import load_secret
from nlk_net.protocol.replies import Challenge
from nlk_server.lobby import accounts
from nlk_server.store import database
from nlk_server.store.export import finished_games
from nlk_server.store.folder import STORE_FILE
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player
from tests.support.lobby import DAY, SOLO, admin, challenged, member
from tests.support.rig import Rig


def play(rig, guest, games=1):
    guest.say("join")
    for _ in range(games):
        guest.say("ready")
        rig.play()
    return guest


def standings(rig, **fields):
    return {row["name"]: row for row in rig.connect().say("get_standings", **fields)[0]["players"]}


def called(guest):
    return guest.last("welcome")["name"]


def test_an_account_and_its_name_last_through_a_week_and_a_fresh_start(start):
    rig = start()
    play(rig, member(rig, "Ann"), games=2)
    play(rig, rig.hello("Guest")).say("leave")
    before = standings(rig, all_time=True)
    assert set(before) == {"Ann", "normal bot"}
    for later in ({"days": 7}, {"days": 7, "fresh": True}):
        rig = start(**later)
        assert standings(rig, all_time=True)["Ann"] == before["Ann"]
        assert standings(rig) == {}
        assert called(member(rig, "ann", b"another's")) == "ann 2"
        assert called(rig.hello("Ann")) == "Ann 3"
    play(rig, member(rig, "Ann"))
    assert (standings(rig)["Ann"]["games"], standings(rig, all_time=True)["Ann"]["games"]) == (1, 3)


@pytest.mark.parametrize("moved", [False, True])
def test_a_missed_result_has_its_deal_only_if_the_player_never_moved(start, moved):
    """Otherwise another data folder would save a game that was played elsewhere."""
    rig = start(bots=2)
    ann, bob = member(rig, "Ann"), member(rig, "Bob")
    for request in ("join", "ready"):
        ann.say(request)
        bob.say(request)
    rig.play(until=lambda: ann.prompt)
    if moved:
        ann.move()
    ann.say("leave")
    ann.drop()
    rig.play()
    (result,) = member(rig, "Ann").last("welcome")["results"]
    assert result["game"] == bob.events("dealt")[0]["game"]
    assert ("dealt" in result) != moved


def test_fresh_ends_the_evening_at_once(start):
    rig = start()
    play(rig, rig.hello("Guest"))
    assert standings(start())["Guest"]["games"] == 1
    assert standings(start(fresh=True)) == {}


def test_an_account_with_no_token_gets_its_seat_back_unless_it_is_connected(start):
    rig = start()
    ann = member(rig, "Ann")
    ann.say("join")
    ann.say("ready")
    assert called(member(rig, "Ann")) == "Ann 2"
    again = member(start(), "Ann")
    assert again.prompt == ann.prompt
    rig = start()
    assert (rig.resume(ann).closed, rig.resume(again).prompt) == (True, ann.prompt)


def test_what_one_host_is_shown_is_of_no_use_at_another():
    real = Rig(fingerprint="aa")
    _, challenge = challenged(real, "Ann")
    # An impostor gives the real host's id, and an old nonce or even the live one.
    for shown, fingerprint in [(Challenge(challenge.host, "old"), "aa"), (None, "bb"), (None, "")]:
        guest, challenge = challenged(real, "Ann")
        proof = prove(b"Ann's", "Ann", shown or challenge, fingerprint)
        assert guest.refused("prove", **msgspec.structs.asdict(proof)) == "bad_proof"
    assert called(member(real, "Ann", fingerprint="aa")) == "Ann"
    assert (
        prove(b"s", "Ann", Challenge("a", ""), "").key
        != prove(b"s", "Ann", Challenge("b", ""), "").key
    )


def test_a_name_is_held_only_after_a_finished_game(start):
    rig = start()
    squatters = [rig.join("Bob"), member(rig, "Cid")]
    for squatter in squatters:
        squatter.drop()
    bob = play(rig, member(rig, "Bob", b"Bob's"))
    assert [called(bob), called(rig.hello("Cid")), called(rig.resume(squatters[0]))] == [
        "Bob",
        "Cid",
        "Bob 2",
    ]


def test_a_name_lapses_after_half_a_year_and_its_account_does_not(start):
    rig = start()
    play(rig, member(rig, "Ann"))
    assert called(start(days=179).hello("Ann")) == "Ann 2"
    rig = start(days=181)
    play(rig, member(rig, "Ann", b"another's")).say("leave")
    play(rig, member(rig, "Ann"))
    assert {name: row["games"] for name, row in standings(rig, all_time=True).items()} == {
        "Ann": 1, "Ann 2": 2, "normal bot": 9
    }  # fmt: skip


@pytest.mark.parametrize("how", ["leaves", "vanishes"])
def test_going_away_dodges_no_result(how):
    rig = Rig(**SOLO)
    ann = member(rig, "Ann")
    ann.say("join")
    ann.say("ready")
    ann.say("leave") if how == "leaves" else ann.drop()
    rig.wait(DAY)
    assert standings(rig, all_time=True)["Ann"]["games"] == 1


def test_ratings_recover_a_planted_order():
    """Each player is 1.5 times as likely to lose as the one before."""
    right = []
    for seed in range(10):
        random, book = Random(seed), accounts.Accounts(Journal())
        players = [Player(str(n), bot=False, account=f"key {n}") for n in range(8)]
        for _ in range(400):
            table = random.sample(players, random.randint(4, 6))
            (loser,) = random.choices(range(len(table)), [1.5 ** int(p.name) for p in table])
            book.add_game(table, loser, 0)
        rows = book.page(0, 0, all_time=True).players
        right += [better.name < worse.name for better, worse in combinations(rows, 2)]
        assert all(row.uncertainty < 300 for row in rows)
    print(f"{sum(right) / len(right):.1%} of pairs")
    assert sum(right) / len(right) > 0.93


def test_each_finished_game_is_kept_by_the_commit_that_announces_it(start, tmp_path):
    rig = start()
    ann = play(rig, rig.hello("Ann"), games=2)
    rig.store.due_checkpoint(60)()
    play(rig, ann)
    ids = [dealt["game"] for dealt in ann.events("dealt")]
    for _ in "running", "after a fresh start":
        replays = [Replay.from_record(record) for _, record in finished_games(tmp_path)]
        assert [replay.setup.game for replay in replays] == ids
        start(fresh=True)


def test_the_store_keeps_within_its_size_and_starts_without_reading_results(
    start, tmp_path, monkeypatch
):
    rig = start(mib=0.1)
    ann = rig.hello("Ann")
    for number in range(1, 100):
        play(rig, ann).heard.clear()
        if number % 10 == 0:
            rig.store.due_checkpoint(60 * number)()
    assert (tmp_path / STORE_FILE).stat().st_size < 0.15 * 2**20
    statements, real = [], database.migrate
    monkeypatch.setattr(
        database, "migrate", lambda db: (db.set_trace_callback(statements.append), real(db))
    )
    assert standings(start())["Ann"]["games"] == 99
    # The first and the last id come straight from the index.
    reads = [text for text in statements if "results" in text and not text.startswith("INSERT")]
    assert all("min(id)" in text or "max(id)" in text for text in reads)
    assert 9 < len(list(finished_games(tmp_path))) < 60


def test_the_owner_and_all_that_they_did_survive_a_restart(start):
    rig = start(bots=0, match=3)
    ann, bob, cid = rig.seat("ABC", ready=False)
    ann.say("leave")
    ann.say("join")
    for kind, fields in [("lock", {"locked": True}), ("kick", {"name": "C"}), ("start", {})]:
        bob.say(kind, **fields)
    rig.play()
    bob.say("mute", name="A", muted=True)
    rig = start(bots=0, match=3)
    ann, again = rig.resume(ann), rig.resume(bob)
    assert again.table == bob.table
    assert (ann.refused("chat", text="hi"), rig.resume(cid).refused("join")) == ("muted", "kicked")


def test_the_operator_needs_the_token_and_a_wrong_one_is_logged(caplog):
    caplog.set_level(logging.INFO)
    for rig in (Rig(**SOLO), Rig()):
        assert (
            rig.connect("192.0.2.1").refused("admin", token="", action="players")
            == "wrong_password"
        )
    assert "A wrong password came from 192.0.2.1." in caplog.text


def test_the_operator_lists_kicks_closes_and_releases(start):
    rig = start()
    ann = play(rig, member(rig, "Ann"))
    bob, cid = rig.join("Bob", source="192.0.2.1"), rig.join("Cid", table="den")
    assert ["Bob", "person", "192.0.2.1", "main", "seated"] in admin(rig, "players")
    assert [row[0] for row in admin(rig, "tables")] == ["main", "den"]
    admin(rig, "kick", "bob")
    admin(rig, "close", "den")
    assert [guest.last("left")["reason"] for guest in (bob, cid)] == ["kicked", "closed"]
    assert (
        admin(rig, "release", "Ann")
        == admin(rig, "close", "den")
        == admin(rig, "?")
        == "bad_message"
    )
    ann.drop()
    admin(rig, "release", "Ann")
    assert called(start().hello("Ann")) == "Ann"


def test_the_operators_kick_outlasts_its_table_and_a_restart(start):
    rig = start()
    bob = rig.join("Bob", table="den")
    admin(rig, "kick", "Bob")
    assert rig.lobby.tables.find("den") is None
    assert bob.refused("join", table="DEN") == "kicked"
    rig = start()
    bob = rig.resume(bob)
    assert rig.join("Cid", table="den").names == ["Cid"]
    rig.wait(1799)
    assert bob.refused("join", table="den") == "kicked"
    rig.wait(1)
    bob.say("join", table="den")
    assert bob.names == ["Cid", "Bob"]


@pytest.mark.parametrize("in_a_game", [False, True])
def test_the_operators_kick_holds_for_the_whole_ladder(start, in_a_game):
    rig = start(ladder=True)
    ann, bob = rig.seat(["Ann", "Bob"], table="ladder", source="192.0.2.1")
    if in_a_game:
        rig.wait(3)
    assert admin(rig, "kick", "Bob") == [["Kicked Bob from table ladder."]]
    assert bob.last("left")["reason"] == "kicked"
    rig.wait(3)
    assert bob.refused("join", table=ann.table["table"], watch=True) == "kicked"
    rig.play()
    assert bob.refused("join", table="ladder") == "kicked"
    assert rig.join("Cid", table="ladder", source="192.0.2.1").table["ladder"]
    rig.wait(1800)
    assert bob.say("join", table="ladder")[0]["ladder"]


@pytest.mark.parametrize(
    ("address", "target", "same", "other"),
    [
        ("192.0.2.1", "Bob", "192.0.2.1", "192.0.2.2"),
        ("2001:db8::1", "2001:db8::5", "2001:db8::9", "2001:db8:1::1"),
        ("127.0.0.2", "127.0.0.2", "127.0.0.2", "127.0.0.1"),
    ],
)
def test_a_ban_disconnects_and_lasts_until_it_is_lifted(start, address, target, same, other):
    rig = start()
    bob = rig.join("Bob", source=address)
    admin(rig, "ban", target)
    assert (bob.last("error")["code"], bob.closed) == ("banned", True)
    rig = start(fresh=True)
    assert (rig.hello("X", same).closed, rig.hello("Y", other).closed) == (True, False)
    admin(rig, "unban", admin(rig, "bans")[0][0])
    assert not rig.hello("X", same).closed


@pytest.mark.parametrize(
    ("content", "secret"),
    [
        (b'{"version":1,"secret":"00ff"}', b"\0\xff"),
        (b'{"version":2,"secret":"00"}', None),
        (b"{", None),
    ],
)
def test_a_key_file_is_made_once_and_never_overwritten(tmp_path, content, secret):
    path = tmp_path / "home/account.json"
    assert load_secret(path) == load_secret(path) is not None
    path.write_bytes(content)
    loaded = None
    with suppress(FileProblem):
        loaded = load_secret(path)
    assert (loaded, path.read_bytes()) == (secret, content)
