"""The gateway's part in learning, in playing against bots, and in phase one."""

import pytest
import trio

from benchmarks.visitor import Visitor
from nlk_client.coach.tutorial import STEPS
from nlk_client.model.actions import perform
from nlk_client.model.controls import Command
from nlk_client.web.gateway import FORCED_MOVE_SECONDS
from nlk_net.game.events import Kept
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.gateway import play_first_moves, serving, sitting, told
from tests.support.script import person

pytestmark = pytest.mark.usefixtures("patient_gateway")
AS_ON_THE_PAGE = {"pace": 0.5, "forced_move_seconds": FORCED_MOVE_SECONDS}


async def take_a_step(page):
    """Do what the tutorial asks for, and wait until it asks again."""
    step = page.view["query"]
    if page.moves:
        (move,) = [move for move in page.moves if move["suggested"]]
        await page.tap("move", move["move"], turn=move["turn"])
    else:
        await page.tap("answer", "0")
    await page.until(lambda view: view["query"] != step and asks(page))


def asks(page):
    return page.moves or page.view["buttons"] or (page.view["call"] or {}).get("buttons")


async def test_learning_disturbs_nobody_and_ends_at_the_friends_table():
    async with serving() as (lobby, port), sitting(port, "Bob", table="den") as bob:
        async with sitting(port, "Ann", table="den", action="learn") as ann:
            await ann.until(lambda view: view["mode"] == "learn")
            while not ann.view["buttons"]:
                await take_a_step(ann)
            assert ann.view["query"] == f"?table=den&learn={len(STEPS)}"
            den = lobby.tables.find("den")
            assert [player.name for player in den.seating.members()] == ["Bob"]
            assert (lobby.roster.by_name.get("Ann").table == "den", ann.view["banner"]) == (
                False,
                None,
            )
            await ann.tap("answer", "0")
            await bob.until(told("Ann sits down."))
            await ann.until(lambda view: (view["mode"], view["query"]) == ("play", "?table=den"))


async def test_a_learner_is_told_that_the_friends_are_about_to_deal_and_can_skip():
    async with serving() as (_, port), sitting(port, "Bob") as bob:
        await bob.tap("ready")
        await bob.until(lambda view: view["seats"][0]["role"] == "ready")
        async with sitting(port, "Ann", action="learn") as ann:
            await ann.until(told("Your friends are waiting for more players."))
            # Cid is not ready, or the deal would race with the learner's tap.
            async with sitting(port, "Cid"):
                for _ in range(2):
                    await bob.tap("add_bot")
                await ann.until(told("Your friends are about to deal."))
                await ann.tap(ann.view["banner"]["button"]["action"])
                await bob.until(told("Ann sits down."))


@pytest.mark.parametrize(("asked_for", "step"), [("4", 4), ("", 0), ("-1", 0), ("9999", 0)])
async def test_the_tutorial_goes_on_at_the_step_in_the_pages_address(asked_for, step):
    async with serving() as (_, port):
        async with sitting(port, "Ann", action="learn", argument=asked_for) as ann:
            await ann.until(lambda view: view["mode"] == "learn")
            assert ann.view["call"]["text"] == STEPS[step].text


async def test_a_game_against_bots_is_dealt_at_once_has_no_clock_and_is_not_listed():
    async with serving(turn_seconds=60) as (lobby, port):
        async with sitting(port, "Ann", action="play_bots") as ann:
            await ann.until(lambda _: ann.moves)
            assert (ann.view["clock"], ann.view["query"]) == (None, "?solo=1")
            await ann.tap("tables")
            await ann.until(told("main"))
            assert len(ann.view["dialog"]["blocks"]) == 2
            assert list(lobby.tables.find("main").seating.members()) == []
            await play_first_moves(ann)
            await ann.tap("join_friends")
            await ann.until(lambda view: view["query"] == "")


async def test_the_friends_link_leads_out_of_a_game_against_bots_but_asks_first():
    async with serving() as (_, port), sitting(port, "Ann", action="play_bots") as ann:
        await ann.until(lambda _: ann.moves)
        assert await ann.visitor.enter(solo=True) is None
        await ann.tap("menu")
        await ann.until(lambda view: view["dialog"])
        assert await ann.visitor.enter() is None
        await ann.until(told("Your game against the bots ends here."))
        await ann.tap("confirm")
        await ann.until(lambda view: view["query"] == "")


async def test_a_second_tab_with_another_name_asks_before_it_abandons_a_game():
    async with serving(players=4, bots=3) as (lobby, port), sitting(port, "Ann") as ann:
        await ann.tap("ready")
        await ann.until(lambda _: ann.moves)
        failure = await ann.visitor.enter("Eve")
        assert (failure["askAbandon"], "as Ann" in failure["text"]) == (True, True)
        assert lobby.roster.by_name.get("Eve") is None
        assert await ann.visitor.enter("Eve", abandon=True) is None
        await ann.until(lambda view: "ending" in view)


async def test_a_new_socket_of_the_same_page_learns_which_taps_were_served():
    async with serving() as (_, port):
        visitor = Visitor(port)
        await visitor.enter("Ann")
        async with visitor.page("one") as page:
            await page.tap("add_bot", number=7)
            await page.until(lambda view: view["lastTap"] == 7)
        for page_id, last_tap in [("one", 7), ("two", 0)]:
            async with visitor.page(page_id) as page:
                assert page.view["lastTap"] == last_tap


async def test_a_moment_is_announced_once_and_any_card_says_why_it_cannot_be_played():
    async with serving(players=4, bots=3) as (_, port), sitting(port, "Ann") as ann:
        await ann.tap("ready")
        while not told("Trumps: ")(ann.view):
            await ann.until(lambda view: ann.moves or told("Trumps: ")(view))
            if ann.view["centre"]["type"] == "Talon":
                await ann.tap("why_not", ann.view["hand"][0]["card"])
                await ann.until(told("stay in your stack until phase two"))
                turn = ann.moves[0]["turn"]
                await ann.tap("move", ann.moves[0]["move"], turn=turn)
                await ann.until(lambda _, turn=turn: all(m["turn"] > turn for m in ann.moves))
        assert ann.view["announcements"]["splash"]["kind"] == "trumps"
        async with ann.visitor.page() as again:
            assert not told("Trumps: ")(again.view)


async def test_a_forced_move_waits_for_the_player_but_only_once_in_a_turn(autojump_clock):
    async with open_host(Settings(players=4, bots=2, seed="g2")) as host:
        async with person(host, **AS_ON_THE_PAGE) as ann, person(host, "Bob") as bob:
            scene = ann.model.scene
            await ann.type("")
            await bob.type("")
            await ann.type("skip")  # It ends at her turn, though that has no choice in it.
            await trio.sleep(FORCED_MOVE_SECONDS - 0.2)
            assert scene.prompt.legal == ("draw",)
            perform(ann.model, Command("move", "draw"))
            await ann.type()
            assert scene.forced_after == FORCED_MOVE_SECONDS

            # She taps no more. One move is made for her in this turn, and three in her next.
            game = scene.game
            for card in ("AD", "9D"):
                while not scene.prompt:
                    await trio.sleep(0.1)
                asked = trio.current_time()
                while Kept(game.seat, card) not in game.events:
                    await trio.sleep(0.1)
                waited = trio.current_time() - asked
                assert FORCED_MOVE_SECONDS <= waited < 2 * FORCED_MOVE_SECONDS


@pytest.mark.parametrize("seed", range(6))
async def test_at_four_seats_everybody_has_a_move_within_15_seconds(seed, autojump_clock):
    """None of the others taps. Even so, only about one deal in sixty takes a little longer."""
    async with (
        open_host(Settings(players=4, seed=f"deal {seed}")) as host,
        person(host, "Ann", **AS_ON_THE_PAGE) as ann,
        person(host, "Bob", **AS_ON_THE_PAGE) as bob,
        person(host, "Cid", **AS_ON_THE_PAGE) as cid,
        person(host, "Dan", **AS_ON_THE_PAGE) as dan,
    ):
        not_asked = [ann, bob, cid, dan]
        for player in not_asked:
            await player.type("ready")
        while ann.model.scene.running is None:
            await trio.sleep(0.1)
        dealt_at = trio.current_time()
        while not_asked := [player for player in not_asked if not player.model.scene.prompt]:
            for player in (ann, bob, cid, dan):
                if player.model.scene.prompt and player.model.scene.forced_after is None:
                    await player.type("")  # A real choice is never made for a player.
            await trio.sleep(0.1)
        assert trio.current_time() - dealt_at < 15
