"""The line client and the bot over a link that fails, on a mock clock."""

from contextlib import asynccontextmanager, suppress

import pytest
import trio

from nlk_client import ClientError, Reconnecting, connect, play_bot
from nlk_client.bots.runner import BotRunner, Report
from nlk_client.connection.token_store import Ticket
from nlk_client.line.console import Line
from nlk_net.bots import normal
from nlk_net.bots.instance import Bot
from nlk_net.protocol.replies import Prompt, Said, Welcome
from nlk_net.protocol.requests import Chat, Join
from nlk_server.backup.making import make_backup
from nlk_server.backup.restoring import restore_backup
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from nlk_server.store.store import locked_store
from tests.support.network import Network
from tests.support.peer import peer
from tests.support.script import person

SOLO = {"players": 4, "bots": 3, "seed": "s"}


@asynccontextmanager
async def network(store=None, **settings):
    async with open_host(Settings(**settings), store=store) as host, trio.open_nursery() as nursery:
        yield Network(nursery, host)
        nursery.cancel_scope.cancel()


async def test_a_client_that_only_listens_to_a_busy_table_keeps_its_heartbeat(autojump_clock):
    async with network() as net, connect(net, name="Ann") as ann, connect(net, name="Bob") as bob:
        while trio.current_time() < 60:
            await trio.sleep(2)
            await bob.send(Chat("Still here"))
            # This would raise if the host dropped her for silence.
            while not isinstance(await ann.receive(), Said):
                pass


async def test_a_dead_link_is_noticed_and_retried_with_back_off_until_giving_up(autojump_clock):
    async with network() as net:
        async with connect(net, name="Ann", reconnect_seconds=60) as client:
            net.cut()
            while not isinstance(await client.receive(), Reconnecting):
                pass
            assert trio.current_time() == pytest.approx(15)
            with pytest.raises(ClientError, match="no answer for 60 s"):
                await client.receive()
        retries = net.attempts[1:]
        assert retries[0] - 15 <= 0.25
        assert 2 <= retries[-1] - retries[-2] <= 4


async def test_a_quiet_but_sound_link_stays_up(autojump_clock):
    async with network() as net, person(net) as ann:
        await trio.sleep(300)
        assert "Reconnecting" not in ann.text


async def test_a_move_made_into_a_dead_link_is_played_once_and_nothing_is_told_twice(
    autojump_clock,
):
    async with network(**SOLO) as net, person(net, games=1) as ann:
        await ann.enter_until("Your move")
        net.cut()
        await ann.type("")
        asked = ann.text.count("Your move")
        await trio.sleep(100)
        assert ann.shown[-1] == "The host has stopped answering. Reconnecting..."
        assert "Not sent" in await ann.type("say hello?")
        net.down = False
        await trio.sleep(5)
        after = ann.text.split("Reconnected.\n")[1]
        assert "Your move" not in after.split("\n\n")[0]
        assert ann.text.count("Your move") <= asked + 1
        while not ann.done:
            await ann.type("")
    assert ann.text.count(" draws ") + ann.text.count("You draw ") == 28
    assert "The shuffle checks out." in ann.text


async def test_a_half_typed_answer_still_counts_after_a_reconnection(autojump_clock):
    async with network(**SOLO, turn_seconds=60) as net, person(net) as ann:
        await ann.enter_until("Your move")
        question = ann.question
        net.cut()
        net.down = False
        await trio.sleep(16)
        assert "Reconnected." in ann.text
        assert (await ann.type(Line("1", question))).startswith("You ")
        assert "not used" not in ann.text


async def test_ready_is_renewed_and_the_cut_still_checked(autojump_clock):
    async with network(players=4, bots=2) as net, person(net, games=1) as ann:
        await ann.type("")
        net.cut()
        net.down = False
        await trio.sleep(16)
        async with person(net.host, "Bob") as bob:
            assert "First cards" in await bob.type("")
            await bob.type("quit")
        while not ann.done:
            await ann.type("")
        assert "The shuffle checks out." in ann.text


async def test_what_was_missed_is_told_and_a_game_that_ended_meanwhile_counts(autojump_clock):
    async with network(players=4, bots=2, seed="s") as net, person(net, games=1) as ann:
        async with person(net.host, "Bob") as bob:
            await ann.type("")
            net.cut()
            await bob.type("")
            while "Game over" not in bob.text:
                await bob.type("") if isinstance(bob.question, Prompt) else await trio.sleep(5)
            assert "Waiting for Ann." in bob.text
            net.down = False
            await trio.sleep(5)
        assert "The shuffle checks out." in ann.text
        assert ann.done


async def test_a_refused_token_joins_afresh_without_fuss(autojump_clock):
    async with network(**SOLO) as net, open_host(Settings(**SOLO)) as other, person(net) as ann:
        await ann.enter_until("Your move")
        net.cut()
        net.host, net.down = other, False
        await trio.sleep(16)
        assert "joining the table afresh" in ann.text
        assert "First cards" in await ann.type("")


async def test_a_prompt_goes_with_a_game_that_a_restore_has_called_off(autojump_clock, tmp_path):
    with locked_store(tmp_path / "old") as old:
        async with network(old, **SOLO) as net, person(net) as ann:
            await ann.enter_until("Where does")
            make_backup(old.folder, tmp_path / "club.zip")
            assert restore_backup(tmp_path / "club.zip", tmp_path / "new").games_called_off
            net.cut()
            with locked_store(tmp_path / "new") as new:
                async with open_host(Settings(**SOLO), store=new) as restored:
                    net.host, net.down = restored, False
                    await trio.sleep(16)
                    assert "Reconnected." in ann.shown
                    assert "First cards" in await ann.type("")


async def test_a_replaced_client_does_not_fight_for_the_seat(autojump_clock):
    ticket = Ticket()
    async with network() as net, connect(net, name="A", ticket=ticket, reconnect_seconds=9) as old:
        async with connect(net, name="A", ticket=ticket):
            pass
        with pytest.raises(ClientError, match="somewhere else"):
            [await old.receive() for _ in range(3)]


async def test_a_ticket_from_another_table_leaves_it_first(autojump_clock):
    ticket = Ticket()
    async with network() as net:
        with suppress(ZeroDivisionError):
            async with connect(net, name="Ann", ticket=ticket):
                raise ZeroDivisionError
        async with connect(net, name="Ann", ticket=ticket, join=Join("den")) as client:
            assert (await client.receive()).name == "Ann"
            assert (await client.receive()).table == "den"


async def test_a_bot_plays_its_games_through_many_cuts(autojump_clock, capsys):
    def flaky(turn):
        if turn.view.talon == 7 or turn.view.counts[turn.view.seat] == 2:
            seen = (turn.view, tuple(turn.legal))
            if seen not in cuts:
                cuts.append(seen)
                net.era += 1
        return normal(turn)

    cuts = []
    async with network(**SOLO) as net, connect(net, name="Bot", reconnect_seconds=60) as client:
        await BotRunner(client, Bot("flaky", flaky, quick=True), Report(print)).play(3)
    output = capsys.readouterr().out
    assert output.count("Reconnecting") == len(cuts) > 0
    assert [line[:7] for line in output.splitlines() if line.startswith("Game")] == [
        "Game 1:",
        "Game 2:",
        "Game 3:",
    ]
    assert "WARNING" not in output


async def test_a_player_who_dozed_off_takes_over_with_enter(autojump_clock):
    async with network(players=4, bots=2, turn_seconds=60, seed="doze") as net:
        async with person(net) as ann, person(net, "Bob") as bob:
            await ann.type("")
            await bob.type("")
            while "Ann is not answering" not in bob.text:
                await bob.type("") if bob.question else await trio.sleep(5)
            assert "Your move, within 15 s" in ann.text
            assert "A bot plays your seat" in ann.text
            assert "Welcome back" in await ann.type("")
            assert "Ann is back." in bob.text


async def test_a_player_sent_to_the_queue_gets_back_in_during_a_game(autojump_clock):
    async with network(players=4, bots=2, turn_seconds=60, seed="s") as net:
        async with person(net) as ann, person(net, "Bob") as bob:
            await bob.type("")
            await trio.sleep(121)
            assert "go on without you" in ann.text
            await ann.type("")
            while "Game over" not in bob.text:
                await bob.type("")
            assert "you" in (await bob.type("")).split("First cards")[1]
            assert ann.text.count("Game over") == 1
            assert ", you " in ann.text.split("First cards")[2]


async def test_an_abandoned_hello_that_is_served_late_does_not_end_the_client(autojump_clock):
    ticket = Ticket()
    async with network() as net, connect(net, name="A", ticket=ticket, reconnect_seconds=60) as ann:

        async def until(kind):
            while not isinstance(await ann.receive(), kind):
                pass

        net.cut()
        await until(Reconnecting)
        net.nursery.start_soon(come_back_up, net)
        await until(Welcome)
        async with peer(InProcess(net.host)) as late:
            await late.say("hello", protocol=1, name="A", token=ticket.token)
            await late.until("welcome")
        await until(Reconnecting)
        assert (await ann.receive()).table == "main"


async def come_back_up(net):
    await trio.sleep(2)
    net.down = False


async def test_chat_that_was_missed_is_shown_and_no_line_twice(autojump_clock):
    async with network() as net, person(net) as ann, person(net.host, "Bob") as bob:
        await bob.type("say again")
        for missed in ("again", "later"):
            net.cut()
            await bob.type(f"say {missed}")
            net.down = False
            await trio.sleep(20)
        assert ann.text.count("Reconnected.") == 2
        said = [line for line in ann.shown if line.startswith("<Bob>")]
        assert said == ["<Bob> again", "<Bob> again", "<Bob> later"]


async def test_a_scripts_bot_logs_a_lost_and_a_regained_host(autojump_clock, caplog):
    async with network() as net, trio.open_nursery() as nursery:
        nursery.start_soon(play_bot, normal, net)
        await trio.sleep(1)
        net.cut()
        await trio.sleep(20)
        assert caplog.messages == ["The host has stopped answering. Reconnecting..."]
        net.down = False
        await trio.sleep(5)
        assert caplog.messages[1:] == ["Reconnected."]
        nursery.cancel_scope.cancel()
