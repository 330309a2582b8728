from collections import Counter

import pytest

from nlk_server import host
from nlk_server.store.store import Store
from nlk_server.table.clock import Clock
from nlk_server.table.countdown import Countdown
from nlk_server.table.deal import Deal
from nlk_server.table.ownership import Ownership
from nlk_server.table.pause import Pause
from nlk_server.table.scoreboard import Scoreboard
from nlk_server.table.seating import Seating
from nlk_server.table.table import Table
from tests.simulation.world import FEW, QUARRELSOME, simulate


@pytest.mark.parametrize("seed", range(3))
def test_no_announced_move_is_lost_or_doubled_and_every_game_ends(seed, tmp_path):
    counts = simulate(seed, 20_000, tmp_path)
    faults = ["restarts", "drops", "repeated or late moves", "split reads", "timeout", "stale_turn"]
    faults += ["stalls", "clock jumps", "visitors", "abandoned games", "checkpoints"]
    assert all(counts[fault] for fault in faults), counts
    assert counts["games"] > 10


def test_a_table_keeps_its_promises_to_its_people(tmp_path):
    counts = simulate_some_seeds(tmp_path, 3)
    cases = ["pauses seen", "moves in pauses", "restarts in pauses", "lost seats"]
    cases += ["deals to people", "deals in matches"]
    assert all(counts[case] for case in cases), counts


def test_kicks_the_door_and_solo_tables_keep_their_promises(tmp_path):
    counts = simulate(0, 20_000, tmp_path, QUARRELSOME)
    cases = ["kicked", "waits at the door", "messages at solo tables", "restarts"]
    assert all(counts[case] for case in cases), counts


def test_the_simulation_notices_a_store_that_lags(tmp_path, monkeypatch):
    real = Store.commit

    def lazily(store, lobby, now):
        if lobby.journal.players or lobby.journal.tables:
            real(store, lobby, now)

    monkeypatch.setattr(Store, "commit", lazily)
    with pytest.raises(AssertionError, match="was lost"):
        simulate(0, 20_000, tmp_path)


def test_the_simulation_notices_turn_numbers_that_repeat(tmp_path, monkeypatch):
    monkeypatch.setattr(Deal, "turn", property(lambda deal: len(deal.moves) // 2 + 1))
    with pytest.raises(AssertionError, match=r"played twice|illegal_move"):
        simulate(0, 20_000, tmp_path)


def test_the_simulation_notices_a_stall_that_counts_against_players(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "_STALL_SECONDS", float("inf"))
    with pytest.raises(AssertionError, match="a stall cost"):
        simulate(0, 20_000, tmp_path)


def do_nothing(*arguments, **options):
    pass


def choose_any_seated_owner(ownership, seating):
    if ownership.owner not in seating.seated_clients():
        ownership.owner = next(iter(seating.seated_clients() or seating.people()), None)


def agree_while_a_person_is_seated(table):
    return any(player.seated for player in table.seating.people()) or PEOPLE_AGREE(table)


def agree_unless_a_person_is_seated(table):
    return not any(player.seated for player in table.seating.people()) or PEOPLE_AGREE(table)


def count_programs_too(table):
    players = table.seating.seated_clients()
    return bool(players) and not any(player.link for player in players)


def play_on_in_a_pause(table, now):
    NOTE_ATTENDANCE(table, now)
    table.stands_still = table.unattended


def drop_the_held_move(table, now):
    if table.held_move and table.deal:
        table.held_move = None
        table._play(table.deal, table.deal.quick_move(None), now)


def start_without_warning(countdown, now, *, warn):
    STOP_WAITING(countdown, now, warn=False)


def replace_the_away_in_a_pause(seating, *, replace_the_away=True):
    if not replace_the_away:
        seating.end_grace_periods(float("inf"))
    SETTLE(seating)


PEOPLE_AGREE, NOTE_ATTENDANCE = Table._people_agree, Table._note_attendance
STOP_WAITING, SETTLE = Countdown.stop_waiting, Seating.settle
BROKEN_PROMISES = {
    "a bot started the timer": (Table, "_people_agree", agree_while_a_person_is_seated),
    "no person was ready": (Table, "_people_agree", agree_unless_a_person_is_seated),
    "a bot owns the table": (Ownership, "choose_owner", choose_any_seated_owner),
    "a match went on without its people": (Scoreboard, "begin_game", do_nothing),
    "a game of a match did not wait": (Table, "_nobody_attends", count_programs_too),
    "a seat was lost with no warning": (Countdown, "stop_waiting", start_without_warning),
    "a game went on in a pause": (Table, "_note_attendance", play_on_in_a_pause),
    "a clock ran in a pause": (Clock, "put_off", do_nothing),
    "a pause cost somebody their seat": (Seating, "settle", replace_the_away_in_a_pause),
    "a pause lost a move": (Table, "_play_held_move", drop_the_held_move),
    "a restart ended a pause": (Pause, "restore", do_nothing),
}


@pytest.mark.parametrize("complaint", BROKEN_PROMISES)
def test_the_simulation_notices_a_broken_promise_of_the_table(complaint, tmp_path, monkeypatch):
    monkeypatch.setattr(*BROKEN_PROMISES[complaint])
    with pytest.raises(AssertionError, match=complaint):
        simulate_some_seeds(tmp_path, 12)


def simulate_some_seeds(folder, seeds):
    """Some promises are at stake only now and then, so one seed may not be enough."""
    counts = Counter()
    for seed in range(seeds):
        counts += simulate(seed, 20_000, folder / str(seed), FEW)
    return counts
