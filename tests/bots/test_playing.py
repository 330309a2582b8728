import threading

import pytest
import trio

from nlk_client import BotFailure, connect, play_bot, run_bot
from nlk_client.bots.runner import BotRunner, Report
from nlk_net.bots import normal
from nlk_net.bots.instance import Bot
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.network import Network
from tests.support.peer import peer, serving

SOLO = {"players": 4, "bots": 3, "seed": "tests"}


async def test_a_class_gets_an_instance_for_each_game_and_all_its_events():
    games = []

    class Rememberer:
        def __init__(self):
            self.turns = []
            games.append(self.turns)

        def choose(self, turn):
            self.turns.append(turn)
            assert turn.game().view(turn.view.seat) == turn.view
            return normal(turn)

    async with serving(**SOLO) as address:
        assert (await play_bot(Rememberer, address, games=2)).games == 2
    assert [len({turn.events[0].game for turn in game}) for game in games] == [1, 1]


async def test_a_plain_script_finds_its_host_and_repeats_from_a_seed(monkeypatch):
    async def moves(seed):
        def choose(turn):
            made.append(turn.random.choice(turn.legal))
            return made[-1]

        made = []
        async with serving(**SOLO) as address:
            monkeypatch.setenv("NLK_ADDRESS", str(address))
            await trio.to_thread.run_sync(lambda: run_bot(choose, games=1, seed=seed))
        return made

    assert await moves("a") == await moves("a") != await moves("b")


async def test_a_failure_frees_the_seat_and_says_how_to_retry(tmp_path, monkeypatch):
    monkeypatch.setenv("NLK_HOME", str(tmp_path))
    async with serving(**SOLO) as address, peer(address) as watcher:
        await watcher.sit("Ann", watch=True)
        with pytest.raises(BotFailure, match="nlk retry") as caught:
            await play_bot(lambda turn: 1 / 0, address)
        assert isinstance(caught.value.__cause__, ZeroDivisionError)
        while (await watcher.hear()).get("events", [{}])[-1].get("type") != "ended":
            pass


@pytest.mark.parametrize(("turn_seconds", "cut"), [(0, False), (0, True), (60, False)])
async def test_slow_thinking_costs_neither_the_link_nor_a_second_thought(
    mock_clock, turn_seconds, cut
):
    thinking, done, asked, lines, frames = threading.Event(), threading.Event(), [], [], []

    def slow(turn):
        asked.append(turn)
        thinking.set()
        done.wait()
        return normal(turn)

    async def let_time_pass():
        await trio.to_thread.run_sync(thinking.wait)
        net.era += cut
        mock_clock.autojump_threshold = 0
        await trio.sleep(100)
        mock_clock.autojump_threshold = float("inf")
        done.set()

    async with open_host(Settings(**SOLO, turn_seconds=turn_seconds)) as host:
        async with trio.open_nursery() as nursery:
            net = Network(nursery, host)
            nursery.start_soon(let_time_pass)
            async with connect(
                net, name="Slow", reconnect_seconds=60, trace=frames.append
            ) as client:
                await BotRunner(client, Bot("slow", slow), Report(lines.append)).play(2)
            nursery.cancel_scope.cancel()
    assert sum("Reconnecting" in line for line in lines) == cut
    assert any("ran out" in line for line in lines) == bool(turn_seconds)
    assert any("stale_turn" in frame for frame in frames) == bool(turn_seconds)
    assert asked[0] != asked[1]
