"""What is written once in the model appears in the line client, on the screen and on the page."""

import asyncio
import re
from collections import Counter

import pytest
import trio
from msgspec.structs import replace

from nlk_client import i18n
from nlk_client.i18n import later
from nlk_client.line.console import Line
from nlk_client.line.dialogs import dialog_lines
from nlk_client.model import actions, blocks, dialogs
from nlk_client.model.actions import ACTIONS, Action, Place, perform, reachable
from nlk_client.model.conditions import When, Who
from nlk_client.model.controls import Command
from nlk_client.model.notices import NoticeLog, Remark
from nlk_client.model.open_dialog import OpenDialog
from nlk_client.session.config import Reach
from nlk_client.text.style import Style
from nlk_client.web.notice_feed import NoticeFeed
from nlk_client.web.view import ViewBuilder
from nlk_net.protocol import limits
from nlk_net.protocol.replies import Standing
from nlk_net.protocol.requests import Join
from nlk_server.host import open_host
from nlk_server.lobby import sign_in
from nlk_server.settings import Settings
from tests.support.screen import on_screen
from tests.support.script import person

STYLE = Style("utf-8")
PAGE = "http://lan.test/"


@pytest.fixture
def new_action(monkeypatch):
    """An action of the owner's that no presenter has heard of."""
    action = Action(
        name="wave",
        label="Wave at all",
        help="the owner: wave",
        key_in_dialog="j",
        word="wave",
        who=Who.OWNER,
        when=When.CONNECTED,
        places={Place.OWNER_DIALOG: lambda model, table: True},
        effect=lambda model, command: model.say("You wave."),
    )
    monkeypatch.setitem(ACTIONS, action.name, action)
    monkeypatch.setattr(actions, "_with_button_in", actions._with_button_in.__wrapped__)  # No cache


async def test_a_new_action_is_a_typed_command_and_a_button_of_the_page(new_action):
    async with open_host(Settings()) as host, person(host) as ann, person(host, "Bob") as bob:
        assert "the owner: wave" in await ann.type("help")
        assert await ann.type("wave") == "You wave."
        assert await bob.type("wave") == "Only Ann, the owner, can do that."
        ann.model.dialog = OpenDialog("owner", ann.model.state.table)
        view = ViewBuilder().build(ann.model)
        assert "Wave at all" in [button.label for button in view.dialog.blocks[0].buttons]


def test_a_new_action_has_its_button_and_key_on_the_screen(new_action):
    async def run():
        async with on_screen() as anna:
            await anna.press("o")
            await anna.see("j: Wave at all")
            await anna.press("j", "escape")
            await anna.see("You wave.")

    asyncio.run(run())


@pytest.mark.parametrize("with_coach", [False, True])
def test_no_two_actions_have_the_same_key_or_are_typed_alike(with_coach):
    actions = reachable(with_coach=with_coach)
    keys = Counter(key for action in actions for key in action.keys)
    typed = Counter(
        (word, bool(action.argument))
        for action in actions
        for word in (action.word, *action.other_words)
        if word
    )
    assert set(keys.values()) == set(typed.values()) == {1}


async def test_every_dialog_is_opened_by_an_action(monkeypatch):
    opened, build = set(), dialogs.build

    def note_and_build(model):
        opened.add(model.dialog.name)
        return build(model)

    monkeypatch.setattr(dialogs, "build", note_and_build)
    for name in ACTIONS:
        allows_all = {"reach": Reach(commands=()), "scores_at_host": True}
        async with open_host(Settings()) as host, person(host, **allows_all) as ann:
            ann.model.state.has_account = True
            perform(ann.model, Command(name))
            await ann.type()
    assert opened == dialogs.DIALOGS.keys() - {"podium", "confirm"}  # These open by themselves.


def texts_in(dialog):
    """Return a text from each block, which any rendering of the dialog must have."""
    texts = []
    for block in dialog.blocks:
        match block:
            case blocks.Lines(lines):
                texts.append(lines[0])
            case blocks.Examples(examples):
                texts.append(examples[0].words)
            case blocks.Podium():
                texts += block.steps[0].names
            case blocks.Rows(rows=rows):
                texts.append(rows[0][-1])
            case blocks.Form(fields):
                texts += [field.title for field in fields]
            case blocks.Buttons():
                pass
            case _:
                texts.append(block.text[:40])
    return texts


def test_the_screen_and_the_line_client_can_draw_every_dialog():
    async def run():
        async with on_screen({"bots": 1}, size=(100, 120), web_address=PAGE) as anna:
            standings = (Standing("Bob", 1, 0), Standing("Eve", 1, 1))
            table = replace(anna.model.state.table, standings=standings, match_loser="Eve")
            for name in dialogs.DIALOGS:
                anna.model.open_dialog(OpenDialog(name, table, problem="Not like that."))
                anna.model.refresh()
                dialog = dialogs.build(anna.model)
                printed = "\n".join(dialog_lines(dialog, STYLE))
                await anna.see(f"{dialog.title}─")
                for text in texts_in(dialog):
                    assert text in printed
                    await anna.see(text)

    asyncio.run(run())


async def test_the_line_client_lists_tables_watches_one_and_takes_a_seat():
    async with open_host(Settings()) as host, person(host, "Bob", join={"table": "den"}) as bob:
        async with person(host) as ann:
            listed = await ann.type("tables")
            assert all(text in listed for text in ("main (you)", "den", "Bob", "join TABLE"))
            assert "Table den" in await ann.type("watch den")
            assert "You are watching" in await ann.type("ready")
            await ann.type("sit")
            assert "Ann sits down." in bob.text


async def test_nobody_walks_out_of_their_game_by_a_slip():
    async with open_host(Settings(players=4, bots=3, seed="lines")) as host, person(host) as ann:
        await ann.enter_until("Your move")
        for slip in ("watch out", "join us"):
            assert "A bot finishes your game" in await ann.type(slip)
        assert ann.model.in_own_game


async def test_a_prompt_goes_with_its_table():
    async with open_host(Settings(players=4, bots=3, seed="lines")) as host, person(host) as ann:
        await ann.enter_until("Your move")
        ann.model.mover.join(Join("den"))
        assert "Table den" in await ann.type()
        assert "Ask for a hint when" in await ann.type("hint")


async def test_filling_a_locked_table_is_refused_once():
    async with open_host(Settings()) as host, person(host) as ann, person(host, "Bob") as bob:
        await ann.type("lock")
        assert (await bob.type("start")).count("which is locked") == 1


async def test_the_commands_for_any_time_work_in_the_drill():
    settings = Settings(players=4, bots=3, seed="lines")
    async with open_host(settings) as host, person(host, alone=True, drill=True) as ann:
        await ann.enter_until("Who holds")
        assert "say TEXT" in await ann.type("help")
        assert "drill is off" in await ann.type("drill")


async def test_a_script_that_ends_with_review_gets_all_of_it():
    settings = Settings(players=4, bots=3, seed="r48")
    async with open_host(settings) as host, person(host, interactive=False) as ann:
        await ann.enter_until("Game over.")
        ann.keys.send_nowait(Line("review", None))
        ann.keys.close()
        while not ann.done:
            await ann.type()
    total = re.search(r"Mistake 1 of (\d+)", ann.text)[1]
    assert f"Mistake {total} of {total}" in ann.text


async def test_the_history_is_told_again_in_a_new_language():
    async with open_host(Settings(players=4, bots=3, seed="lines")) as host, person(host) as ann:
        await ann.enter_until("Phase two")
        await ann.type("hint")
        log = ann.model.scene.notices.kept()
        english = [notice.line(STYLE).text for notice in log]
        with i18n.Translator("uk").in_use():
            ukrainian = [notice.line(STYLE).text for notice in log]
    assert any(text.startswith("Hint:") for text in english)
    assert not set(english) & set(ukrainian)
    assert not any(letter + sign in "".join(ukrainian) for letter in "JQKA" for sign in "♣♦♥♠")


def test_a_page_is_sent_each_notice_once_and_all_again_in_a_new_language():
    log, feed = NoticeLog(), NoticeFeed(lines_kept=3)

    def sent():
        update = feed.update(log, STYLE)
        return update.replace, [(line.number, line.text) for line in update.lines]

    for name in "ABCD":
        log.add(Remark(later("{name} leaves.", name=name)))
    assert sent() == (True, [(2, "B leaves."), (3, "C leaves."), (4, "D leaves.")])
    log.add(Remark("Hello"))
    assert sent() == (False, [(5, "Hello")])
    assert feed.update(log, STYLE) is feed.update(log, STYLE)
    with i18n.Translator("uk").in_use():
        replace, lines = sent()
        assert (replace, [number for number, _ in lines]) == (True, [3, 4, 5])
        assert "leaves" not in lines[0][1]
        log.clear()
        assert sent() == (True, [])


@pytest.mark.parametrize(("revision", "times"), [(0, 1), (limits.REVISION, 0)])
async def test_an_older_host_is_pointed_out_once(revision, times, monkeypatch, autojump_clock):
    monkeypatch.setattr(sign_in, "REVISION", revision)
    async with open_host(Settings(players=4, bots=3)) as host, person(host) as ann:
        for connection in host._connections:
            connection.close()
        await trio.sleep(5)
        assert "Reconnected." in ann.text
        await ann.enter_until("Game over.")
    assert ann.text.count("Ask whoever runs it to upgrade.") == times
