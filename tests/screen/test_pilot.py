"""The full-screen client, driven by keys and mouse against a real host."""

import asyncio
import functools
import itertools
from random import Random

import pytest
from trio.testing import MockClock

from nlk_client import i18n
from nlk_client.model.controls import Command
from nlk_client.saved_games import read_folder
from nlk_client.screen.app import GUARD_SECONDS
from nlk_client.screen.frame import PickCard, play
from nlk_client.screen.replay import ReplayApp
from nlk_net.bots.analysis import analyse_with
from nlk_net.bots.search import PLAIN_SEARCH
from nlk_net.game import Rules
from nlk_net.game.record import decode
from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.requests import Join
from nlk_server.host import InProcess
from tests.support.games import HASTY
from tests.support.network import Network
from tests.support.peer import peer
from tests.support.records import played
from tests.support.screen import on_screen

SOLO = {"players": 4, "bots": 3}


def under_asyncio(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


async def deal(anna):
    await anna.press("enter")
    await anna.until(lambda: anna.scene.game)


def visitor(anna, name, *messages, **join):
    """Another client, which stays. Returns the list of what it hears."""
    heard = []

    async def visit():
        async with peer(InProcess(anna.host)) as guest:
            await guest.sit(name, **join)
            for message in messages:
                await guest.say(message["type"], **message)
            while message := await guest.hear():
                heard.append(message)

    anna.nursery.start_soon(visit)
    return heard


@pytest.mark.parametrize("players", [4, 9])
@under_asyncio
async def test_enter_alone_gets_through_the_lobby_a_game_and_the_rematch(players, tmp_path):
    async with on_screen({"players": players, "bots": players - 1}, records=tmp_path) as anna:
        await deal(anna)
        while prompt := await anna.next_decision():
            await anna.press("enter")
            await anna.until(lambda: anna.scene.prompt is not prompt)
        await anna.see("Enter: Rematch")
        assert all(words in anna.text for words in ("Game over.", "checks out", "Games lost:"))
        (saved,), _ = read_folder(tmp_path)
        assert len(saved.record.events[0].names) == players
        await anna.press("enter")
        await anna.until(lambda: anna.scene.running)


@under_asyncio
async def test_a_whole_game_by_mouse():
    async with on_screen({**SOLO, "rules": Rules(giving="may")}, size=(140, 40)) as anna:
        await anna.click(Command("ready"))
        await anna.until(lambda: anna.scene.game)
        verbs = set()
        while prompt := await anna.next_decision():
            move = prompt.legal[-1 if prompt.turn % 4 == 0 else 0]
            verb, _, card = move.partition(" ")
            await anna.click(PickCard(card) if verb in ("lead", "beat", "throw") else play(move))
            await anna.until(lambda: anna.scene.prompt is not prompt)
            verbs.add(verb)
        assert {"give", "lead", "beat"} <= verbs
        assert verbs & {"take", "pass"}


@under_asyncio
async def test_arrows_digits_one_key_and_the_hint():
    async with on_screen({**SOLO, "seed": "keys"}, search=PLAIN_SEARCH) as anna:
        await deal(anna)
        scene = anna.scene

        async def plays(*keys):
            prompt, told = scene.prompt, len(scene.game.events)
            await anna.press(*keys)
            await anna.until(lambda: scene.prompt is not prompt and scene.game.events[told:])
            return scene.game.events[told]

        await anna.play_until(lambda p: p.legal[0].startswith("lead") and len(p.legal) > 2)
        suggested = anna.keyboard.selected
        await anna.press("right", "h")
        await anna.see("Hint: lead")
        assert anna.keyboard.selected == suggested
        beside = anna.keyboard.choices[suggested - 1].target.argument
        assert f"lead {(await plays('left', 'enter')).card}" == beside

        assert await anna.play_until(lambda p: p.legal[-1] == "take")
        assert type(await plays("space")).__name__ == "Took"

        await anna.play_until(lambda p: p.view.phase == 2)
        first = anna.keyboard.choices[0].target.argument
        assert (await plays(*["1", "enter"][: 1 + (len(anna.keyboard.choices) > 9)])).card in first


@under_asyncio
async def test_a_click_on_a_card_that_cannot_be_played_says_why():
    async with on_screen(SOLO) as anna:
        await deal(anna)
        prompt = await anna.play_until(
            lambda p: p.legal[-1] == "take" and len(p.legal) <= len(p.view.hand)
        )
        useless = next(card for card in prompt.view.hand if f"beat {card}" not in prompt.legal)
        await anna.click(PickCard(useless))
        await anna.see("does not beat")
        assert anna.scene.prompt is prompt


@under_asyncio
async def test_pace_skip_flight_bell_and_the_key_guard(monkeypatch):
    async with on_screen(SOLO, clock=MockClock(), pace=0.75, bell=True) as anna:
        rings = []
        monkeypatch.setattr(anna.app, "bell", lambda: rings.append(1))
        await anna.pass_time(GUARD_SECONDS)
        await deal(anna)
        await anna.pass_time(0.8)
        await anna.until(lambda: anna.app.table_view.frame.flight)
        await anna.press("minus")
        await anna.see("Pace: 1 s a move.")
        assert not anna.scene.prompt
        await anna.press("s")
        prompt = await anna.next_decision()
        assert not anna.model.session.playback.skipping
        suggested = anna.keyboard.selected
        await anna.press(str((suggested + 1) % len(prompt.legal) + 1))
        assert anna.keyboard.selected == suggested
        await anna.press("enter", "1", "space", "h")
        await anna.see("Hint:")
        assert anna.scene.prompt is prompt
        assert rings == [1]
        await anna.pass_time(GUARD_SECONDS)
        await anna.press("enter")
        await anna.until(lambda: anna.scene.prompt is not prompt)


@under_asyncio
async def test_the_lobby_adds_and_removes_bots_changes_rules_and_starts():
    async with on_screen() as anna:
        await anna.press("a", "e")
        await anna.see("Crane")
        await anna.press("x")
        await anna.see("Crane leaves")
        await anna.press("r")
        await anna.see("Size and rules─")
        up_to_take = ["up"] * (len(OPTIONS) - list(OPTIONS).index("take"))  # It wraps round.
        await anna.press("right", "right", *up_to_take, "right", "enter")
        await anna.see("picks up the whole table")
        assert anna.scene.table.size == 5
        await anna.press("f")
        await anna.until(lambda: anna.scene.game)
        await anna.press("question_mark")
        await anna.see("House rule: a defender")


@under_asyncio
async def test_tables_can_be_made_chosen_and_watched_and_a_full_one_has_a_queue():
    async with on_screen() as anna:
        for name in "ABCD":
            visitor(anna, name, {"type": "ready"}, table="[red]full", players=4)
        tables = anna.host.lobby.tables
        await anna.until(lambda: tables.find("[red]full") and tables.find("[red]full").deal)
        await anna.press("l")
        await anna.see("[red]full")
        await anna.press("down", "enter")
        await anna.see("when somebody leaves")
        await anna.see("l: Tables")
        assert anna.scene.table.queue == ("Anna",)

        await anna.press("l")
        await anna.see("[red]full")
        await anna.press("home", "w")
        await anna.see("You are watching")
        await anna.see("To move:")

        await anna.press("l")
        await anna.see("New table")
        await anna.press("n", "enter")
        await anna.see("at least one visible")
        await anna.press(*"den", "down", "down", "right", "enter")
        await anna.see("Table den, for 4 players")
        assert anna.scene.table.seat == 0


@under_asyncio
async def test_a_ukrainian_layout_works_chat_stays_as_typed_and_markup_stays_text():
    i18n.Translator("uk").use()
    async with on_screen(name="[b]Маша") as anna:
        heard = visitor(anna, "李明[/]")
        await anna.press("ф")  # the key of a
        await anna.see("Борсук")
        await anna.press("с")  # the key of c
        await anna.see("Напишіть щось")
        await anna.press(*"йди [red]")
        visitor(anna, "Győző", {"type": "chat", "text": "[link=x]hi\x1b[2J"})
        await anna.see("<Győző> [link=x]hi?[2J")
        await anna.press("enter")
        await anna.see("<[b]Маша> йди [red]")
        assert "李明[/]" in anna.text
        await anna.until(lambda: any(message.get("text") == "йди [red]" for message in heard))
        await anna.press("comma")  # the key of ?
        await anna.see("Клавіші та правила")
        await anna.press("й", "й", "й")  # the key of q: closes the help, asks, then leaves
        await anna.until(anna.finished.done)


@under_asyncio
async def test_any_size_and_a_resize_in_mid_game_keep_it_playable():
    async with on_screen(SOLO, size=(40, 12)) as anna:
        await deal(anna)
        sizes = itertools.cycle([(40, 12), (480, 154), (80, 24), (5, 3)])
        for size in itertools.islice(sizes, 5):
            prompt = await anna.next_decision()
            await anna.pilot.resize_terminal(*size)
            if size[0] > 5:
                await anna.see("YOUR MOVE")
            await anna.press("enter")
            await anna.until(lambda: anna.scene.prompt is not prompt)  # noqa: B023


@under_asyncio
async def test_a_banner_shows_while_reconnecting_and_the_game_goes_on():
    networks = []

    def flaky(nursery, host):
        networks.append(Network(nursery, host))
        return networks[0]

    async with on_screen(SOLO, endpoint=flaky) as anna:
        await deal(anna)
        await anna.next_decision()
        networks[0].down = True
        for connection in anna.host._connections:
            connection.close()
        await anna.see("Reconnecting...")
        networks[0].down = False
        await anna.see("Reconnected.")
        assert "Reconnecting" not in anna.text.splitlines()[0]
        await anna.play_until(lambda _: False)
        await anna.see("checks out")


@under_asyncio
async def test_a_watcher_sees_whose_move_it_is_but_no_hand():
    settings = {**SOLO, "turn_seconds": 60}
    async with on_screen(settings, clock=MockClock(), join=Join(watch=True)) as anna:
        visitor(anna, "Bob", {"type": "ready"})
        await anna.see("To move: Bob · 60 s")
        assert not any(
            isinstance(action, PickCard) for _, action in anna.app.table_view.canvas.targets
        )


@under_asyncio
async def test_a_replay_steps_both_ways_with_all_hands_open():
    app = ReplayApp(decode(played()))
    async with app.run_test() as pilot:

        async def after(*keys):
            await pilot.press(*keys)
            return str(app.table_view.canvas)

        start = await after("left")
        assert "step 1 of" in start
        assert await after("right", "down", "up", "left") == start
        assert "Phase two" in await after("2")
        scene = app.table_view.frame
        for hand in scene.game.hands:
            assert all(scene.style.rank(card) in str(app.table_view.canvas) for card in hand)
        assert "Game over" in await after("end", "right")
        assert await after("home") == start


@under_asyncio
async def test_keys_in_a_burst_after_c_are_chat_and_the_table_stays_in_view():
    async with on_screen(SOLO) as anna:
        await deal(anna)
        prompt = await anna.next_decision()
        anna.burst(*"c1qlx")
        await anna.see("1qlx")
        assert "Badger · normal" in anna.text
        await anna.press("enter")
        await anna.see("<Anna> 1qlx")
        assert anna.scene.prompt is prompt


@under_asyncio
async def test_keys_in_a_burst_around_a_dialog_do_not_reach_the_table():
    async with on_screen(SOLO) as anna:
        anna.burst("?", "x", "a", "enter", "r", "x", "f", "escape", "b")
        await anna.see("The bell is on.")
        anna.burst("c", *"hi", "enter")
        await anna.see("<Anna> hi")  # so the host has served all that was sent before
        assert (len(anna.scene.table.players), anna.scene.game) == (4, None)
        assert not anna.model.state.said_ready


@under_asyncio
async def test_q_pressed_twice_in_the_help_does_not_quit():
    async with on_screen(SOLO) as anna:
        anna.burst("?", "q", "q")
        await anna.see("Press q again")
        anna.burst("l")
        await anna.see("New table")
        assert not anna.finished.done()


@under_asyncio
async def test_keys_that_arrive_together_change_the_right_row_of_the_form():
    async with on_screen(SOLO) as anna:
        anna.burst("r", "down", "down", "right", "down", "down", "right", "enter")
        await anna.see("House rule: the lowest")
        assert anna.scene.table.rules == Rules(giving="may", ace_wraps=True).options()


@under_asyncio
async def test_the_form_works_by_mouse_and_with_its_lists_open():
    async with on_screen(SOLO) as anna:
        await anna.press("r")
        await anna.see("Size and rules─")
        await anna.pilot.click("Select")
        await anna.see("4 to 9")
        await anna.press("down", "enter")
        await anna.until(lambda: "4 to 9" not in anna.text)
        await anna.pilot.click("Button")
        await anna.see("now for 5 players")


@under_asyncio
async def test_choosing_your_own_table_keeps_it_and_another_starts_with_a_clean_log():
    async with on_screen(join=Join("den", players=5)) as anna:
        await anna.press("a", "c", *"psst", "enter")
        await anna.see("<Anna> psst")
        await anna.press("l")
        await anna.see("Anna, Badger")
        await anna.press("end", "enter", "a")
        await anna.see("Crane")
        assert (anna.scene.table.size, len(anna.scene.table.players)) == (5, 3)
        await anna.press("l")
        await anna.see("Anna, Badger")
        await anna.press("home", "enter")
        await anna.see("Table main")
        assert not any(words in anna.text for words in ("psst", "Crane"))


@under_asyncio
async def test_a_watcher_who_finds_no_seat_waits_for_one():
    async with on_screen({"players": 4}, join=Join(watch=True)) as anna:
        for name in "ABCD":
            visitor(anna, name)
        await anna.until(lambda: len(anna.scene.table.players) == 4)
        await anna.press("w")
        await anna.see("when somebody leaves")
        assert (anna.scene.table.queue, anna.scene.table.watchers) == (("Anna",), 0)


@under_asyncio
async def test_the_owner_mutes_locks_kicks_and_deals_without_the_unready():
    async with on_screen({"players": 4}, clock=MockClock()) as anna:  # chat fades with time
        heard = visitor(anna, "[b]Bob", *({"type": "chat", "text": f"line {n}"} for n in range(6)))
        await anna.see("line 5")
        assert "line 4" in anna.text
        await anna.press("c")
        await anna.see("line 0")
        anna.burst("escape")
        await anna.until(lambda: not anna.app.chatting)
        visitor(anna, "Cid")
        await anna.see("Cid")
        for key, shown in [("m", "muted"), ("l", "Locked")]:
            anna.burst("o", key, "escape")
            await anna.see(shown)
        anna.burst("o", "k", "y")
        await anna.see("You removed [b]Bob")
        await anna.until(lambda: {"type": "left", "table": "main", "reason": "kicked"} in heard)
        await anna.press("g")
        await anna.until(lambda: anna.scene.table.wait_ends_in == 15)
        while not anna.scene.running:
            await anna.pass_time(0.1)  # The host would take a long jump for a stall.
        assert anna.scene.table.queue == ("Cid",)


@under_asyncio
async def test_a_match_ends_in_its_standings_and_later_bots_keep_the_level():
    settings = {**SOLO, "match": 1, "rules": Rules(take="all")}
    async with on_screen(settings, deal_at_once=True, alone=True, level="easy") as anna:
        await anna.see("take all")
        await anna.play_until(lambda _: False)
        await anna.see("Final standings")
        anna.burst("escape", "x")
        await anna.see("Falcon leaves")
        await anna.press("a")
        await anna.see("easy bot")
        assert "Enter: Rematch" in anna.text


@pytest.mark.parametrize("size", [(80, 24), (140, 40), (50, 16)])
@under_asyncio
async def test_a_lost_game_is_reviewed_and_played_on_from_its_mistake(size):
    settings = {"players": 4, "bots": 3, "seed": "r48"}
    async with on_screen(settings, size, deal_at_once=True, alone=True) as anna:
        await anna.play_until(lambda _: False)
        await anna.press("v")
        await anna.see("Show the mistakes")
        await anna.press("enter")
        await anna.see("Better: ")
        while "proved safe" not in " ".join((panel := anna.model.shown.panel).lines):
            await anna.press("enter")
            await anna.until(lambda: anna.model.shown.panel is not panel)
        await anna.click(next(c.target for c in anna.keyboard.choices if c.label == "Play on"))
        await anna.until(lambda: anna.model.shown.prompt)
        while not (shown := anna.model.shown).question:
            if shown.prompt:
                game = shown.game.turn(shown.prompt, Random()).game()
                await anna.act(play(next(iter(analyse_with(HASTY, game)))))
            await anna.until(lambda: shown.prompt or shown.question)
        await anna.see("You survived from there!")
        await anna.press("enter")
        await anna.see("Better: ")
        await anna.press("q")
        await anna.see("Rematch")
        await anna.press("q")
        await anna.see("Press q again")


@under_asyncio
async def test_the_drill_hides_the_aids_and_the_stack_stays_in_view():
    settings = {"players": 4, "bots": 3, "seed": "c3"}
    async with on_screen(settings, alone=True) as anna:
        await anna.press("m", "k", "k", "enter")
        await anna.see("Who holds")
        assert "░" in anna.text
        assert anna.text.count("♠") + anna.text.count("♣") > 1
        while anna.model.board:
            await anna.press("2")
        await anna.until(lambda: any("Memory: " in line.text for line in anna.app.make_frame().log))
        await anna.until(lambda: "░" not in anna.text)
