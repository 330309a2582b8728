from collections import Counter

import pytest

from nlk_client.session import recorder
from nlk_client.session.recorder import Recorder
from tests.simulation.household import spend_evening


def test_each_players_stats_agree_with_the_host_game_for_game(tmp_path):
    counts = Counter()
    for seed in range(2):
        counts += spend_evening(seed, 15, tmp_path / str(seed))
    wanted = ["pauses", "watched", "results told later"]
    for ending in ("quit", "kill", "drop"):
        wanted += [f"{ending} after going out", f"{ending} with cards"]
    assert all(counts[each] for each in wanted), counts


def test_the_simulation_notices_a_client_that_saves_only_at_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "Out", type("NoEvent", (), {}))
    with pytest.raises(AssertionError, match="going out was not saved"):
        spend_evening(0, 15, tmp_path)


def test_the_simulation_notices_a_client_that_ignores_missed_results(tmp_path, monkeypatch):
    monkeypatch.setattr(Recorder, "_add_results", lambda *_: None)
    with pytest.raises(AssertionError, match="differ from the host's"):
        spend_evening(0, 6, tmp_path)
