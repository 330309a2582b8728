import re

import pytest
import trio

from nlk_client.connection.token_store import Ticket
from nlk_client.line.console import Line
from nlk_client.session import hints
from nlk_client.text.style import Style
from nlk_net.bots.verdict import Advice
from nlk_net.protocol.replies import Prompt
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.script import person

STYLE = Style("utf-8")


def hosting(**settings):
    return open_host(Settings(seed="lines", **settings))


async def test_the_lobby_says_who_is_there_and_what_it_waits_for():
    async with hosting(players=4, bots=1) as host, person(host) as ann:
        assert "Waiting for 2 more players, and for you to get ready." in ann.text
        async with person(host, "ann") as other:
            assert "The name ann is taken, so you are ann 2." in other.text
            await other.type("")
            assert "ann 2 sits down." in ann.text
            assert "ann 2 is ready." in ann.text
            assert "Waiting for 1 more player, and for Ann to get ready." in other.text
            await other.type("quit")
        assert "ann 2 leaves." in ann.text


async def test_start_fills_the_table_and_enter_plays_game_after_game():
    async with hosting(players=5) as host, person(host, games=2) as ann:
        assert "First cards: you" in await ann.type("start easy")
        assert "The shuffle checks out." in await ann.enter_until("Game over.")
        assert re.search(r"Heron +easy bot +ready", ann.text)
        assert not ann.done
        await ann.enter_until("Game over.")
        assert ann.done


async def test_only_real_choices_are_asked():
    async with hosting(players=4, bots=3) as host, person(host) as ann:
        await ann.enter_until("Game over.")
    assert "You draw" in ann.text
    assert ann.text.count("  1) ") == ann.text.count("  2) ") == ann.text.count("Your move") > 0


async def test_a_refused_move_gets_its_reason_and_the_question_stays():
    async with hosting(players=4, bots=3) as host, person(host) as ann:
        await ann.enter_until(", or take:")
        while len(ann.question.legal) > len(ann.question.view.hand):
            await ann.enter_until(", or take:")
        view, legal = ann.question.view, ann.question.legal
        useless = next(card for card in view.hand if f"beat {card}" not in legal)
        assert re.match(r"\S+ does not beat \S+\. ", await ann.type(useless.lower()))
        assert (await ann.type("99")).startswith("Type a number from 1 to")
        assert "only between games" in await ann.type("start")
        assert (await ann.type("1")).startswith("You beat it")


async def test_at_a_terminal_a_stray_line_never_answers_a_later_prompt(autojump_clock):
    async with hosting(players=4, bots=3) as host, person(host, pace=1) as ann:
        await ann.type("")
        assert "not your move" in await ann.type("1", "")
        await trio.sleep(600)
        question = ann.question
        assert isinstance(question, Prompt)
        assert "not used" in await ann.type(Line("1", None))
        assert ann.question is question


async def test_from_a_pipe_one_line_answers_one_question():
    async with hosting(players=4) as host, person(host, interactive=False) as ann:
        await ann.type("bot", "start", "nonsense", "1", "1")
        assert ann.text.count("Your move") == 3
        assert ann.text.count("Type a number") == 1
        assert "seats are taken" not in ann.text
        await ann.end_input()
        assert ann.done


async def test_end_of_input_leaves_a_lobby_but_lets_a_watcher_see_its_games():
    async with hosting(players=4, bots=3) as host:
        async with person(host, "L", interactive=False, join={"table": "den"}) as lonely:
            await lonely.type("")
            await lonely.end_input()
            assert lonely.done
        async with person(host, "W", interactive=False, join={"watch": True}, games=1) as watcher:
            await watcher.end_input()
            async with person(host) as ann:
                await ann.enter_until("Game over.")
            assert watcher.done
            assert "Ann draws" in watcher.text


async def test_a_latecomer_sees_the_position_and_that_game_does_not_count():
    async with hosting(players=4, bots=3) as host, person(host) as ann:
        await ann.enter_until("Phase two")
        async with person(host, "Bob", games=1) as bob:
            assert "get a seat when this game ends" in bob.text
            assert "Trumps: " in bob.text
            await ann.enter_until("Game over.")
            assert not bob.done
            assert bob.shown[-1] == "Enter: ready"


async def test_chat_help_and_quit_work_while_moves_play_back(autojump_clock):
    async with hosting(players=4, bots=3) as host, person(host, pace=5) as ann:
        await ann.type("")
        assert await ann.type("іфн Привіт, [red]усім\x1b") == "<Ann> Привіт, [red]усім?"
        assert "say TEXT" in await ann.type("?")
        assert "Phase two" in await ann.type("rules")
        assert "Talon: " in await ann.type("table")
        await ann.type("quit")
        assert ann.done


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("size 6", "now for 6 players"),
        ("size any", "now for 4 to 9 players"),
        ("size 3", "Type size and 4 to 9"),
        ("rule take=all", "picks up the whole table"),
        ("rule take=some", "take=unbeaten, take=all"),
        ("rule", "ace_wraps=true"),
        ("bot easy", "Falcon (a bot) sits down"),
        ("bot wise", "hard and expert"),
        ("unbot badger", "Badger leaves"),
        ("unbot ann", "No house bot"),
        ("say", "your words"),
        ("say " + "x" * 501, "at most 500"),
        ("hello", "no command"),
    ],
    ids=lambda text: text[:15],
)
async def test_lobby_commands(typed, shown):
    async with hosting(players=4, bots=2) as host, person(host) as ann:
        assert shown in await ann.type(typed)


async def test_options_that_an_existing_table_ignores_are_pointed_out():
    async with hosting() as host, person(host, join={"rules": {"take": "all"}}) as ann:
        assert "--players and --rule did not apply" in ann.text


async def test_the_card_that_wins_a_bout_is_shown_before_the_discard(autojump_clock):
    async with hosting(players=4, bots=3) as host, person(host, pace=1, games=1) as ann:
        await trio.sleep(0.25)
        while not ann.done:
            before = len(ann.shown)
            await ann.type("") if ann.question else await trio.sleep(0.5)
            at_once = " ".join(ann.shown[before:])
            assert not ("beats it" in at_once and "Discarded" in at_once)
        assert re.search("beats it.*\nDiscarded", ann.text)


async def test_enter_plays_the_move_of_a_hint(monkeypatch):
    monkeypatch.setattr(hints, "advise", lambda game, *_: Advice(game.legal_moves[-1], ()))
    async with hosting(players=4, bots=3) as host, person(host) as ann:
        await ann.type("")
        while len(ann.question.legal) < 2 or ann.question.legal[-1] != "take":
            await ann.type("")
        assert "Hint: take." in await ann.type("hint")
        assert (await ann.type("")).startswith("You take")


async def test_a_change_of_rules_by_another_takes_back_ready(autojump_clock):
    async with hosting(players=4, bots=2) as host, person(host) as ann, person(host, "Bob") as bob:
        await ann.type("")
        await bob.type("rule take=all", "")
        await trio.sleep(10)
        assert all(text in ann.text for text in ("Bob changes the table.", "no longer ready"))
        assert "First cards" not in ann.text
        assert "First cards" in await ann.type("")


async def test_the_owners_commands_and_the_standings(autojump_clock):
    async with (
        hosting(players=4, turn_seconds=60) as host,
        person(host) as ann,
        person(host, "Bob") as bob,
    ):
        assert "Only Ann, the owner" in await bob.type("kick Ann")
        await ann.type("lock", "mute bob", "match 1", "bot", "bot", "")
        assert all(text in bob.text for text in ("A match to 1 loss.", "starts anyway in 120 s"))
        assert "muted you" in await bob.type("say hi")
        assert "which is locked" in await bob.type("size 9")
        await ann.type("begin")
        await trio.sleep(16)
        assert "go on without you" in bob.text
        await ann.enter_until("Final standings")
        assert re.search(
            r"All time:\n.*Rating\n +normal bot +\d+ +\d+ +\d+\??\n", await ann.type("standings")
        )


async def test_moves_are_numbered_as_the_hand_is_shown_so_that_1_is_no_trump():
    differed = 0
    async with hosting(players=4, bots=3) as host, person(host) as ann:
        shown = await ann.enter_until("Phase two")
        while "Game over." not in shown:
            legal, game = ann.question.legal, ann.model.scene.game
            playable = [c for c in game.sorted_hand(game.seat) if any(c in move for move in legal)]
            menu = shown[shown.rindex("  1) ") :]
            assert re.findall(r"\d+\) \w+ (\S+[♣♦♥♠])", menu) == [*map(STYLE.card, playable)]
            differed += playable[0] not in legal[0]
            shown = await ann.type("1")
            assert STYLE.card(playable[0]) in shown.splitlines()[0]
    assert differed


async def test_the_losers_cards_are_listed_as_a_hand_is():
    async with hosting(players=9, bots=8) as host, person(host) as ann:
        shown = await ann.enter_until("Game over.")
        game = ann.model.scene.game
    held = game.sorted_hand(game.ended.loser)
    assert held != game.hands[game.ended.loser]
    assert f"left with {STYLE.cards(held)}." in shown


async def test_the_rules_say_who_begins_and_how_the_deal_passes():
    async with hosting() as host, person(host) as ann:
        rules = await ann.type("rules")
    assert all(words in rules for words in ("dealer's left begins", "the deal moves clockwise"))


async def test_after_a_return_the_game_so_far_is_told():
    async with hosting(players=4, bots=3) as host:
        ticket = Ticket()
        async with person(host, ticket=ticket) as before:
            await before.enter_until("Phase two")
        async with person(host, ticket=ticket) as after:
            log = [notice.line(STYLE).text for notice in after.model.scene.notices.kept()]
    moves = [line for line in before.shown if re.match(r"\w+ (draws?|keeps?|gives?) ", line)]
    assert "You are back where you were." in after.text
    assert [line for line in after.shown if line in moves] == moves
    assert moves[-1] in log
