"""What people at a table are told of each other, and what they are asked before it is too late."""

from contextlib import asynccontextmanager

import pytest
import trio

from nlk_client.errors import ClientError, ungrouped
from nlk_client.model import captions, dialogs
from nlk_client.model.actions import perform
from nlk_client.model.blocks import Form, Item, Podium, Problem
from nlk_client.model.controls import Command
from nlk_client.model.open_dialog import OpenDialog
from nlk_client.text.standings import places
from nlk_net.protocol.replies import Standing
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.script import person


@asynccontextmanager
async def ann_and_bob(**settings):
    settings = Settings(**{"players": 4, "bots": 2, "seed": "evening", **settings})
    async with open_host(settings) as host, person(host) as ann, person(host, "Bob") as bob:
        yield host, ann, bob


def blocks_of(player, kind, *commands):
    """Return those blocks of the dialog that the commands leave open, as a page would see it."""
    model = player.model
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model._display, "redraw", lambda: None)  # Lines would print and close it.
        for command in commands:
            perform(model, command)
    return [block for block in dialogs.build(model).blocks if isinstance(block, kind)]


async def until_kicked(host, name, task_status):
    with pytest.raises(ClientError, match="removed"), ungrouped():  # noqa: PT012
        async with person(host, name) as player:
            task_status.started(player)
            await trio.sleep_forever()


async def test_the_others_are_told_who_did_what_and_can_read_it_again(nursery):
    async with ann_and_bob() as (host, ann, bob):
        await nursery.start(until_kicked, host, "Troll")
        await ann.type("lock", "hints off", "mute Troll", "mute Bob", "unmute Bob", "kick Troll")
        told = [
            "Ann locked the table.",
            "Ann turned hints off.",
            "Ann muted Troll.",
            "Ann muted you.",
            "Ann unmuted you.",
            "Ann removed Troll.",
        ]
        history = (await bob.type("history")).splitlines()
        assert [line for line in reversed(history) if line.startswith("Ann")] == told
        assert "Troll leaves" not in bob.text
        assert "You removed Troll." in ann.text


async def test_a_newcomer_from_a_kicked_guests_address_waits_and_a_kick_can_be_undone(nursery):
    async with ann_and_bob() as (host, ann, _):
        await nursery.start(until_kicked, host, "Troll")
        await ann.type("kick Troll")
        async with person(host, "Eve") as eve:
            assert "Wait until Ann lets you in." in await eve.type("ready")
            assert "Eve asks to come in" in ann.text
            items = blocks_of(ann, Item, Command("owner"))
            assert [(item.text, item.buttons[0].label) for item in items] == [
                ("Eve", "Let in"),
                ("Bob", "Mute"),
                ("Troll", "Let back"),
            ]
            assert "Eve sits down." in await ann.type("admit")
            assert "You have been let in." in eve.text
        assert "Troll may come back." in await ann.type("admit Troll")


async def test_the_owners_sheet_has_only_those_who_are_here():
    async with ann_and_bob() as (host, ann, _):
        async with person(host, "Eve", join={"watch": True}) as eve:
            await eve.type("say hello")
            assert [item.text for item in blocks_of(ann, Item, Command("owner"))] == ["Bob", "Eve"]
            await eve.type("quit")
        await ann.type()
        assert [item.text for item in blocks_of(ann, Item, Command("owner"))] == ["Bob"]


async def test_a_form_sends_only_what_was_changed_in_it():
    async with ann_and_bob() as (_, ann, bob):
        (form,) = blocks_of(ann, Form, Command("size_and_rules"))
        opened = ann.model.dialog
        await bob.type("rule take=all")
        ann.model.dialog = opened
        values = {field.name: field.value for field in form.fields} | {"giving": "may"}
        perform(ann.model, Command("configure", values=values))
        await ann.type()
        assert (bob.model.state.rules.take, bob.model.state.rules.giving) == ("all", "may")


async def test_a_forms_problem_comes_first_and_in_plain_words():
    async with ann_and_bob(players=6) as (host, ann, _):
        async with person(host, "Cid"), person(host, "Dan"), person(host, "Eve"):
            too_small = Command("configure", values={"players": "4"})
            first = blocks_of(ann, object, Command("size_and_rules"), too_small)[0]
    assert first == Problem("5 people are seated, so the table cannot be smaller.")


async def test_wiping_a_score_needs_a_yes_and_any_other_command_is_a_no():
    async with open_host(Settings(players=4, bots=3, match=5)) as host, person(host) as ann:
        await ann.enter_until("Game over")
        assert "wipes this table's score" in await ann.type("match 2")
        await ann.type("table")
        assert "Nothing is waiting" in await ann.type("yes")
        assert ann.model.state.table.match == 5
        await ann.type("match 2", "yes")
        assert (ann.model.state.table.match, ann.model.state.table.standings) == (2, ())


async def test_leaving_a_game_for_another_table_needs_a_yes():
    async with open_host(Settings(players=4, bots=3, seed="g1")) as host, person(host) as ann:
        await ann.type("")
        assert "A bot finishes your game" in await ann.type("join den")
        assert ann.model.may_still_lose
        await ann.type("yes")
        assert ann.model.state.table.table == "den"


async def test_a_latecomer_is_told_their_place_and_what_they_wait_for():
    async with open_host(Settings(players=4, bots=3, seed="g1")) as host, person(host) as ann:
        await ann.type("")
        async with person(host, "Bob"), person(host, "Cid"), person(host, "Dan") as dan:
            async with person(host, "Eve", join={"wait": True}) as eve:
                assert "no. 3 in the queue. You get a seat when this game ends." in dan.text
                assert "no. 4 in the queue. You get a seat when somebody leaves." in eve.text


async def test_a_player_who_was_away_is_told_once_what_was_played_for_them(autojump_clock):
    settings = Settings(players=4, bots=3, seed="g1", turn_seconds=10)
    async with open_host(settings) as host, person(host) as ann:
        await ann.enter_until("or take")
        game = ann.model.state.game
        held = set(game.hands[game.seat])
        await trio.sleep(11)
        (played,) = held - set(game.hands[game.seat])
        report = f"a bot played for you: beat {ann.style.card(played)}."
        assert report in await ann.type("table")
        assert str(ann.model.scene.warning).endswith(report)
        assert "a bot played" not in await ann.type("table")


async def test_a_match_ends_on_a_podium_with_a_rematch():
    async with open_host(Settings(players=4, bots=3, seed="g1", match=1)) as host:
        async with person(host) as ann:
            await ann.enter_until("share the first place!")
            table = ann.model.state.table
            ann.model.dialog = OpenDialog("podium", table, asked_for=False)
            (podium,) = blocks_of(ann, Podium)
            winners = {row.name for row in table.standings} - {table.match_loser}
            assert {(step.place, *step.names) for step in podium.steps} == {(1, n) for n in winners}
            perform(ann.model, Command("rematch"))
            await ann.type()
            assert (ann.model.state.table.playing, ann.model.dialog) == (True, None)


def test_somebody_who_missed_most_of_a_match_does_not_win_it():
    rows = [Standing("Late", 1, 0), Standing("Ann", 5, 1), Standing("Bob", 5, 1)]
    assert [(place, row.name) for place, row in places(rows)] == [
        (1, "Ann"),
        (1, "Bob"),
        (3, "Late"),
    ]


async def test_the_countdown_to_a_deal_shows_in_front_of_a_dialog(mock_clock):
    async with ann_and_bob(players=None) as (_, ann, bob):
        await ann.type("ready")
        assert ann.model.scene.banner is None
        await bob.type("ready")
        blocks_of(ann, object, Command("rules"))
        assert ann.model.scene.banner.text == "The next game is about to be dealt."


async def test_it_is_always_said_whom_the_game_waits_for(autojump_clock):
    said = set()
    async with ann_and_bob() as (_, ann, bob):
        await ann.type("ready")
        await bob.type("ready")
        await trio.sleep(6)
        while ann.model.scene.running:
            mover, other = (ann, bob) if ann.model.scene.prompt else (bob, ann)
            sentence = captions.what_is_awaited(other.model.scene, other.model.scene.game)
            assert mover.model.state.name in sentence or "throw in" in sentence
            said.add(sentence.split()[2])
            await mover.type("")
            await trio.sleep(0.1)  # The host tells quick moves together.
    assert said >= {"beat", "about", "may"}
