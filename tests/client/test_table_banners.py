"""A pause and a seat at risk are shown in every client, whatever the player has open."""

import asyncio
import re
from contextlib import asynccontextmanager

import pytest
import trio
from trio.testing import MockClock

from nlk_client.model.controls import Command
from nlk_client.session.playback import Playback
from nlk_client.web.view import ViewBuilder
from nlk_net.game.events import Drew
from nlk_net.protocol.replies import Events, TableInfo
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.network import Network
from tests.support.peer import peer
from tests.support.screen import on_screen
from tests.support.script import person

AT_RISK = "Get ready, or you will lose your seat."


@asynccontextmanager
async def two_friends(**settings):
    settings = Settings(**{"seed": "b", "players": 4, "bots": 2, "turn_seconds": 60, **settings})
    async with open_host(settings) as host, person(host) as ann, person(host, "Bob") as bob:
        yield ann, bob


async def play_game(*people):
    for each in people:
        await each.type("ready")
    while people[0].model.scene.running:
        await next(each for each in people if each.model.scene.prompt).type("")


async def test_a_pause_is_told_and_stops_the_clock_and_a_move_waits_for_its_end(autojump_clock):
    async with two_friends() as (ann, bob):
        await ann.type("")
        await bob.type("")
        mover = ann if ann.model.scene.prompt else bob
        assert "Only Ann, the owner" in await bob.type("pause")
        assert "1 to 30 minutes" in await ann.type("pause 31")
        await trio.sleep(20)
        assert await ann.type("pause 10") == "You have paused the table. 10:00 left. Type: resume"
        assert bob.shown[-1] == "Ann has paused the table. 10:00 left."
        await trio.sleep(90)
        view = ViewBuilder().build(mover.model)
        assert view.banner.timer == "8:30 left."
        assert (view.clock.milliseconds, view.clock.running) == (40_000, False)
        await ann.type("resume")
        assert bob.shown[-1] == "The pause is over."
        await trio.sleep(10)
        clock = ViewBuilder().build(mover.model).clock
        assert (clock.milliseconds, clock.running) == (30_000, True)

        await ann.type("pause")
        moves = len(mover.model.scene.game.events)
        assert await mover.type("") == "Your move will be played when the pause ends."
        await trio.sleep(299)
        assert bob.shown[-1] == "Ann has paused the table. 0:20 left."
        assert len(mover.model.scene.game.events) == moves
        await trio.sleep(2)
        assert len(mover.model.scene.game.events) > moves


@pytest.mark.parametrize("gets_ready", [False, True])
async def test_a_player_in_a_review_is_warned_and_can_get_ready_there(autojump_clock, gets_ready):
    async with two_friends() as (ann, bob):
        await play_game(ann, bob)
        await bob.type("review")
        await ann.type("")
        assert f"{AT_RISK} 2:00 left. Type: ready" in bob.shown
        assert AT_RISK not in ann.text
        await trio.sleep(101)
        assert f"{AT_RISK} 0:20 left. Type: ready" in bob.shown
        assert bob.model.shown.banner.button.action == "ready"
        if gets_ready:
            await bob.type("ready")
            assert (bob.model.board, bob.model.scene.running.seat) == (None, 3)
        else:
            await trio.sleep(20)
            assert "You have lost your seat, because you were not ready." in bob.shown
            assert "You have lost your seat" in ViewBuilder().build(bob.model).banner.text


async def test_the_lobby_names_those_in_the_queue_who_only_need_to_get_ready(autojump_clock):
    settings = Settings(players=4, turn_seconds=60)
    async with open_host(settings) as host, person(host) as ann, person(host, "Bob") as bob:
        async with person(host, "Cid") as cid, person(host, "Dot") as dot:
            await cid.type("")
            await dot.type("")
            await trio.sleep(121)
            assert "You no longer own the table. Cid does." in ann.shown
            while cid.model.scene.running:
                await (cid if cid.model.scene.prompt else dot).type("")
            await cid.type("unbot", "unbot", "")
            await dot.type("")
            assert "Waiting for Ann and Bob to get ready." in cid.text.rpartition("leaves.")[2]
            assert "Waiting for Bob and you to get ready." in ann.text.rpartition("leaves.")[2]
            assert "Waiting for Ann and you to get ready." in bob.text.rpartition("leaves.")[2]


async def test_a_player_who_lost_their_seat_while_away_is_told_on_their_return(autojump_clock):
    async with open_host(Settings(players=4, bots=3)) as host, trio.open_nursery() as nursery:
        network = Network(nursery, host)
        async with person(network) as ann, person(host, "Bob") as bob:
            network.cut()
            await trio.sleep(60)
            await bob.type("start")
            network.down = False
            await trio.sleep(20)
            assert "You lost your seat while you were away." in ann.shown
        nursery.cancel_scope.cancel()


async def test_a_countdown_is_not_followed_by_a_second_everybody_is_ready(autojump_clock):
    async with two_friends(players=None) as (ann, bob):
        await ann.type("")
        await bob.type("")
        await trio.sleep(4)
        assert (ann.text.count("Everybody is ready."), "First cards" in ann.text) == (1, True)


async def test_a_slow_pace_does_not_hide_the_warning(autojump_clock):
    playback = Playback(pace=3)
    for _ in range(50):
        playback.put(Events((Drew(0, "7C"),)))
    warning = TableInfo("main", (), {}, False, "", seat=0, wait_ends_in=15)
    playback.put(warning)
    while await playback.next() is not warning:
        pass
    assert trio.current_time() - playback.arrived_at <= 5.001


def top_line(player):
    """Return the table's own top line. `Player.text` can miss what shows through a dialog."""
    return "".join(player.app.table_view.canvas.text[0])


@pytest.mark.parametrize(
    "keys", [(), ("question_mark",), ("c", "h"), ("r",)], ids=["table", "help", "chat", "form"]
)
def test_the_screen_counts_down_over_all_else_and_one_key_keeps_the_seat(keys):
    async def impatient_friend(host):
        async with peer(InProcess(host)) as bob:
            await bob.sit("Bob")
            await bob.say("ready")
            await trio.sleep_forever()

    async def run():
        settings = {"players": 4, "bots": 2, "turn_seconds": 60}
        async with on_screen(settings, clock=MockClock()) as anna:
            await anna.press(*keys)
            anna.nursery.start_soon(impatient_friend, anna.host)
            warning = "you will lose your seat and the table. 2:00 left. Ctrl-R: Ready"
            await anna.until(lambda: warning in top_line(anna))
            await anna.pass_time(1)
            await anna.until(lambda: "1:59 left." in top_line(anna))
            assert anna.app.get_widget_at(10, 0)[0] in (anna.app.table_view, anna.app.screen)
            await anna.press("ctrl+r")
            await anna.until(lambda: anna.scene.running)

    asyncio.run(run())


def test_the_owner_pauses_and_resumes_on_the_screen():
    async def run():
        async with on_screen(clock=MockClock()) as anna:
            await anna.press("z", "3")
            await anna.see("You have paused the table. 15:00 left. Ctrl-R: Resume")
            assert anna.model.dialog is None
            await anna.click(Command("unpause"))
            await anna.see("The pause is over.")
            assert not re.search(r"\d left", anna.text)

    asyncio.run(run())
