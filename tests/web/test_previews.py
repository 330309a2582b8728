"""The dialogs that a page is sent before it asks for them."""

import trio

from nlk_client.model.actions import ACTIONS, perform
from nlk_client.model.controls import Command
from nlk_client.model.effects import Opens
from nlk_client.web.preview_feed import DEPENDS_ON, PreviewFeed
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.script import person


def test_every_dialog_of_the_page_has_a_preview():
    openers = {name for name, action in ACTIONS.items() if isinstance(action.effect, Opens)}
    at_a_terminal = {"key_help", "word_help", "sign_in_requests"}
    assert openers - DEPENDS_ON.keys() == {*at_a_terminal, "add_device"}  # That makes a code.


async def test_the_previews_stay_true_and_no_move_rebuilds_one(autojump_clock):
    feed, on_page = PreviewFeed(), {}

    async def check(ann):
        await ann.type()
        with ann.model.session.translator.in_use():
            on_page.update(feed.update(ann.model))
            assert on_page == PreviewFeed().update(ann.model)
        assert ann.model.dialog is None

    async with open_host(Settings(seed="b", bots=2)) as host, person(host) as ann:
        await check(ann)
        async with person(host, "Bob") as bob, person(host, "Eve", join={"watch": True}) as eve:
            await check(ann)
            await eve.type("say hello")
            await check(ann)
            changes = ["lock", "mute Bob", "hints off", "pause", "resume", "pace 0", "size 4"]
            for line in [*changes, "match 2", "rule take=all", "unbot", "bot hard", "unbot", "bot"]:
                await ann.type(line)
                await check(ann)
            await bob.type("ready")
            await ann.type("ready")
            await trio.sleep(6)  # The deal has a countdown.
            await check(ann)
            at_the_deal, moves = feed.update(ann.model), 0
            while ann.model.may_still_lose:
                assert feed.update(ann.model) is at_the_deal
                await (ann if ann.model.scene.prompt else bob).type("")
                moves += 1
            assert moves > 5
            while bob.model.scene.running:
                await bob.type("")
            await check(ann)
            for command in (Command("lessons"), Command("language", "uk"), Command("join", "den")):
                perform(ann.model, command)
                await check(ann)
