import pytest

from nlk_server import host
from nlk_server.store.store import Store
from nlk_server.table.deal import Deal
from tests.simulation.world import simulate


@pytest.mark.parametrize("seed", range(3))
def test_no_announced_move_is_lost_or_doubled_and_every_game_ends(seed, tmp_path):
    counts = simulate(seed, 20_000, tmp_path)
    faults = ["restarts", "drops", "repeated or late moves", "split reads", "timeout", "stale_turn"]
    faults += ["stalls", "clock jumps", "visitors", "abandoned games", "checkpoints"]
    assert all(counts[fault] for fault in faults), counts
    assert counts["games"] > 10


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
