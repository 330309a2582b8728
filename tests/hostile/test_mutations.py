"""A few seeds of `trial.py` for every client, and bugs that it must notice."""

import sys
import tracemalloc

import pytest

from nlk_client.session import playback
from nlk_net.game.referee import Referee
from nlk_net.protocol import reply_checks
from nlk_net.protocol.decoding import REPLY_TYPES
from tests.hostile.clients import CLIENTS, COMMANDS
from tests.hostile.mutations import MUTATIONS
from tests.hostile.recording import recording
from tests.hostile.trial import interned_table_bytes, trial, warm_up


def test_the_recording_has_every_type_of_message():
    made = recording(0)
    messages = made.player + [answer for answers in made.answers.values() for answer in answers]
    assert {message["type"] for message in messages} >= REPLY_TYPES.keys()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_comes_to_no_harm(client):
    honest = warm_up(client)
    if client in COMMANDS or client == "run_bot":
        assert honest.error == ""
    else:
        assert "has gone away" in honest.error or "does not answer" in honest.error
    if client in ("line", "screen", "bot", "line watcher"):
        assert honest.games_saved == 1

    for seed, kind in enumerate(kinds_to_try(client)):
        trial(client, seed, only=kind)


def kinds_to_try(client):
    """Leave to the long mode what takes seconds, such as a list of 100,000 rows."""
    if client == "screen":
        return ["controls"]
    if "watch" in client:
        return ["controls", "field", "value", "drop", "order"]
    return [kind for kind in MUTATIONS if kind != "pages"]


def try_seeds(client, kind, victim):
    warm_up(client)
    for seed in range(100):
        trial(client, seed, only=kind, victim=victim)


def test_it_notices_texts_that_are_not_made_harmless(monkeypatch):
    monkeypatch.setattr(reply_checks, "harmless", str)
    with pytest.raises(AssertionError, match="Control characters"):
        try_seeds("run_bot", "controls", "events up to dealt")


def test_it_notices_a_false_game_that_is_saved(monkeypatch):
    monkeypatch.setattr(Referee, "check", lambda *_: None)
    monkeypatch.setattr(Referee, "allows", lambda _self, _seat, legal, _view: bool(legal))
    with pytest.raises(AssertionError, match="A false game"):
        try_seeds("bot", "value", "events up to ended")


def test_it_notices_a_prompt_that_is_not_checked(monkeypatch):
    monkeypatch.setattr(Referee, "allows", lambda *_: True)
    with pytest.raises(Exception, match="crashed"):
        try_seeds("run_bot", "value", "turn")


def test_a_new_table_of_interned_strings_is_not_taken_for_the_clients_memory():
    tracemalloc.start()
    try:
        assert interned_table_bytes() == 0
        for number in range(3_000_000):
            before, _ = tracemalloc.get_traced_memory()
            sys.intern(f"made up {number}")
            if tracemalloc.get_traced_memory()[0] > before + 500_000:
                break
        assert interned_table_bytes() > 500_000
    finally:
        tracemalloc.stop()


def test_it_notices_a_queue_that_has_no_bound(monkeypatch):
    monkeypatch.setattr(playback, "MAX_QUEUE_FOOTPRINT", 10**12)
    with pytest.raises(AssertionError, match="Memory grew"):
        try_seeds("watching visit", "flood", "chat")
