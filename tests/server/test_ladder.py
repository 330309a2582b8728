from collections import Counter
from random import Random

import pytest

from nlk_net.game import Rules
from nlk_net.protocol.limits import LADDER_GAMES_SHOWN
from nlk_server.lobby.ladder import FILL_SECONDS, GATHER_SECONDS, PAUSED_SECONDS
from nlk_server.lobby.ratings import Rating
from nlk_server.store.store import locked_store
from tests.support.rig import Rig


def ladder(names, rig=None, **settings):
    rig = rig or Rig(ladder=True, **settings)
    guests = [rig.hello(name, bot=True) for name in names]
    for guest in guests:
        guest.say("join", table="Ladder")
        guest.say("ready")
    return rig, guests


def a_round(rig, guests):
    rig.wait(GATHER_SECONDS)
    rig.play()
    for guest in guests:
        guest.say("ready")


def standings(guest):
    guest.say("get_standings", ladder=True)
    return {player["name"]: player for player in guest.last("standings")["players"]}


def test_company_changes_everybody_gets_a_turn_and_tables_do_not_pile_up():
    rig, guests = ladder([f"Bot {n}" for n in range(9)], rules=Rules(take="all"))
    for _ in range(18):
        a_round(rig, guests)
    deals = guests[0].events("dealt")
    assert {name for deal in deals for name in deal["names"]} == {f"Bot {n}" for n in range(9)}
    assert {deal["rules"]["take"] for deal in deals} == {"all"}
    games = [player["games"] for player in standings(guests[0]).values()]
    assert max(games) - min(games) <= 5 < min(games)
    assert list(rig.lobby.tables.by_name) == ["main"]
    assert not any(guest.all("error") or guest.all("left") for guest in guests)


def test_players_meet_those_near_their_rating():
    rig, guests = ladder("ABCDEFGH")
    met = Counter()
    for _ in range(12):
        a_round(rig, guests)
        for guest in guests:
            strong = guest.player.name in "ACEG"
            account = rig.lobby.accounts.get(guest.player.account)
            account.ladder_rating = Rating(2500 if strong else 500, uncertainty=15)
        rig.wait(FILL_SECONDS)
        met.update(guests[0].events("dealt")[-1]["names"])
    assert set(met) == set("ACEG")


def test_house_bots_fill_in_after_a_wait_and_nobody_owns_the_table():
    rig, (ann,) = ladder("A", players=5)
    rig.wait(FILL_SECONDS / 2)
    assert not ann.events()
    assert ann.refused("add_bot") == "bad_message"
    rig.wait(FILL_SECONDS)
    assert len(ann.events("dealt")[0]["names"]) == 5
    assert (ann.refused("lock"), ann.say("join", table="ladder")) == ("not_owner", [])
    assert rig.hello("B").refused("join", table=ann.table["table"], wait=True) == "table_full"
    rig.play()
    assert standings(ann).keys() == {"A", "normal bot"}
    assert [reply["type"] for reply in ann.say("leave")] == ["left"]


def test_a_silent_bot_costs_one_clock_and_a_crashed_one_a_second():
    rig, (silent, crashed, *others) = ladder("ABCD", turn_seconds=60)
    rig.wait(GATHER_SECONDS)
    crashed.drop()
    start = rig.now
    while not others[0].events("ended"):
        next((guest.move() for guest in others if guest.prompt), None) or rig.wait(0.01)
    assert rig.now - start < 8
    rows = standings(others[0])
    assert {name: row["timeouts"] for name, row in rows.items()} == {"A": 1, "B": 1, "C": 0, "D": 0}
    assert {name for name, row in rows.items() if row["latest"][0].get("timed_out")} == set("AB")
    for guest in others:
        guest.say("ready")
    rig.wait(FILL_SECONDS)
    assert len(others[0].events("dealt")) == len(silent.events("dealt")) + 1


def test_a_time_out_outlasts_a_restart_though_the_player_comes_back(tmp_path):
    with locked_store(tmp_path) as store:
        rig, guests = ladder("ABCD", Rig(store, ladder=True))
        rig.wait(GATHER_SECONDS)
        slow = rig.mover.player.name
        rig.wait(rig.lobby.settings.ladder_seconds + 0.1)
    with locked_store(tmp_path) as store:
        rig = Rig(store, ladder=True)
        ann, *_ = [rig.resume(guest) for guest in guests]
        rig.play()
        assert [name for name, row in standings(ann).items() if row["timeouts"]] == [slow]


def test_no_other_table_moves_the_ladders_rating_or_seeds_it():
    rig, (ann, *_) = ladder("ABCD")
    a_round(rig, [])
    before = standings(ann)
    newcomer, *own_bots = [rig.hello(name, bot=True) for name in "EFG"]
    ann.say("leave")
    side_table = [ann, newcomer, *own_bots]
    for guest in side_table:
        guest.say("join", table="side", players=4)
    for _ in range(5):
        for guest in side_table:
            guest.say("ready")
        rig.play()
    assert len(ann.events("ended")) == 6
    assert standings(ann) == before
    assert rig.lobby.accounts.get(ann.player.account).rating != pytest.approx(
        before["A"]["rating"], abs=1
    )
    assert rig.lobby.accounts.ladder_rating(newcomer.player) == Rating()


def test_the_standings_name_each_entrants_latest_games():
    rig, guests = ladder("ABCD")
    for _ in range(LADDER_GAMES_SHOWN + 2):
        a_round(rig, guests)
    games = list(zip(guests[0].events("dealt"), guests[0].events("ended"), strict=True))
    for name, row in standings(guests[0]).items():
        played = [
            (dealt["game"], dealt["names"].index(name) == ended.get("loser"))
            for dealt, ended in reversed(games)
        ]
        shown = [(game["game"], game.get("lost", False)) for game in row["latest"]]
        assert shown == played[:LADDER_GAMES_SHOWN]
    (tonight,) = guests[0].say("get_standings")
    assert not any("latest" in row or "timeouts" in row for row in tonight["players"])


def test_a_watcher_sees_game_after_game():
    rig, guests = ladder("ABCD")
    watcher = rig.join("TV", table="ladder", watch=True)
    for _ in range(3):
        a_round(rig, guests)
    assert len(watcher.events("ended")) == 3


def test_a_game_outlasts_a_restart_and_an_abandoned_one_still_counts(tmp_path):
    with locked_store(tmp_path) as store:
        rig, guests = ladder("ABCDEFGH", Rig(store, ladder=True))
        rig.wait(GATHER_SECONDS)
    with locked_store(tmp_path) as store:
        rig = Rig(store, ladder=True)
        ann = rig.resume(guests[0])
        assert ann.table["ladder"]
        while not ann.events("ended"):
            ann.move() if ann.prompt else rig.wait(1)
        assert (ann.table["table"], "seat" in ann.table) == ("ladder", False)
        rig.wait(PAUSED_SECONDS)
        assert standings(ann).keys() == set("ABCDEFGH")


def test_without_the_flag_it_is_a_table_like_any_other():
    assert "ladder" not in Rig().join("Ann", table="ladder").table


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_comings_and_goings_strands_anybody(seed):
    random, (rig, guests) = Random(seed), ladder("ABCDEFGHIJ")
    requests = ["ready"] * 6 + ["unready", "leave", "back", "start", "get_standings"]
    for _ in range(1500):
        guest = guests[n := random.randrange(len(guests))]
        luck = random.random()
        if guest.closed or luck < 0.03:
            guests[n] = rig.resume(guest)
        elif luck < 0.06:
            guest.drop()
        elif luck < 0.25:
            table = random.choice(["ladder"] * 5 + [*rig.lobby.tables.by_name])
            guest.say("join", table=table, watch=random.random() < 0.2)
        elif luck < 0.6:
            guest.say(random.choice(requests))
        elif luck < 0.8:
            rig.wait(random.choice([0.1, 1, 6]))
        else:
            rig.play(until=lambda: random.random() < 0.02)
    guests = [rig.resume(guest) for guest in guests]
    for guest in guests:
        for kind in ("leave", "join", "ready"):
            guest.say(kind, table="ladder")
    rig.wait(FILL_SECONDS + 1)
    assert all(guest.table["ladder"] and "seat" in guest.table for guest in guests)
    assert sum(player["games"] for player in standings(guests[0]).values()) > 40
