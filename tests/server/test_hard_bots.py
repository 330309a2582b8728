import sys

import pytest

from nlk_net.bots import easy
from nlk_net.io.processes import asynchronous
from nlk_server.store.store import locked_store
from tests.support.peer import peer, serving
from tests.support.rig import Rig

HARD_TABLE = {"players": 4, "bots": 3, "level": "hard"}


def until_a_bot_must_think(rig):
    ann = rig.join("Ann", ready=True)
    rig.play()
    assert rig.lobby.tables.searches
    assert not ann.events("ended")
    return ann


def test_a_table_waits_for_its_hard_bot_while_the_others_play():
    rig = Rig(**HARD_TABLE)
    ann = until_a_bot_must_think(rig)
    bob, *_ = rig.seat("BCDE", table="other", players=4)
    rig.play()
    assert bob.events("ended")
    while rig.think(easy):
        rig.play()
    assert ann.events("ended")


def test_the_clock_holds_for_a_hard_bot_and_its_late_move_is_dropped():
    rig = Rig(**HARD_TABLE, turn_seconds=10)
    ann = until_a_bot_must_think(rig)
    job, seen = rig.lobby.next_search(), len(ann.events())
    late = job.deal.game.legal_moves[0]
    rig.wait(10)
    assert len(ann.events()) > seen
    moves = len(job.deal.moves)
    rig.lobby.searched(job, late, rig.now)
    assert len(job.deal.moves) == moves


def test_a_hard_bot_thinks_again_after_a_restart(tmp_path):
    with locked_store(tmp_path) as store:
        rig = Rig(store, **HARD_TABLE)
        ann = until_a_bot_must_think(rig)
        position = rig.lobby.next_search().deal.position()
    with locked_store(tmp_path) as store:
        rig = Rig(store, **HARD_TABLE)
        rig.resume(ann)
        assert rig.lobby.next_search().deal.position() == position


def test_a_table_that_everybody_left_is_played_out_without_thinking():
    rig = Rig(**HARD_TABLE)
    until_a_bot_must_think(rig).say("leave")
    assert rig.lobby.next_search() is None


@pytest.mark.parametrize(
    "command", [asynchronous.WORKER_COMMAND, [sys.executable, "-S", "-c", ""], ["?"]]
)
async def test_a_game_ends_whether_or_not_the_thinkers_work(command, monkeypatch, caplog):
    works = command is asynchronous.WORKER_COMMAND
    monkeypatch.setattr(asynchronous, "WORKER_COMMAND", command)
    async with serving(players=4, bots=2) as address, peer(address) as ann:
        await ann.sit("Ann")
        await ann.say("add_bot", level="hard")
        assert await ann.play_game()
    assert ("process failed" in caplog.text) != works


def test_a_silent_pass_wakes_the_host_for_the_hard_bot_that_is_asked_next():
    for seed in range(20):
        rig, wakes = Rig(players=9, bots=8, level="hard", seed=str(seed)), []
        ann = rig.join("Ann", ready=True)
        rig.lobby.tables.wake = lambda: wakes.append(bool(rig.lobby.tables.searches))  # noqa: B023
        while ann.prompt or rig.think(easy):
            if ann.prompt and not ann.move(-1):
                assert wakes[-1]
                return
    pytest.fail("no deal had such a pass")
