"""What a table's visitors share, or a page keeps, never makes a view differ from a fresh one."""

from contextlib import contextmanager
from weakref import WeakValueDictionary

import trio
from msgspec.structs import replace

from nlk_client.i18n import Translator
from nlk_client.web import public_view
from nlk_client.web.view import ViewBuilder
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.script import person


def without_feeds(view):
    """These parts depend on what their page was sent before, and when."""
    return replace(view, log=None, chat=None, previews=None, clock=None)


@contextmanager
def sharing_nothing(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(public_view, "_in_use", WeakValueDictionary())
        yield


async def test_each_view_of_a_game_equals_one_that_is_built_alone(autojump_clock, monkeypatch):
    monkeypatch.setattr(public_view, "_in_use", WeakValueDictionary())
    settings = Settings(seed="shared", players=4, bots=2)
    async with open_host(settings) as host, person(host) as ann, person(host, "Bob") as bob:
        builders = {ann: ViewBuilder(), bob: ViewBuilder()}

        async def check(language):
            await trio.sleep(1)  # Both catch up with the table.
            with Translator(language).in_use():
                views = [builder.build(each.model) for each, builder in builders.items()]
                for each, view in zip(builders, views, strict=True):
                    with sharing_nothing(monkeypatch):
                        assert without_feeds(view) == without_feeds(ViewBuilder().build(each.model))
            anns, bobs = views
            assert (anns.seats[0].name, bobs.seats[0].name) == ("Ann", "Bob")
            assert anns.bar is bobs.bar

        await check("en")
        await ann.type("ready")
        await bob.type("ready")
        moves = 0
        while ann.model.scene.running:
            await check("uk" if moves % 10 > 7 else "en")
            await next(each for each in builders if each.model.scene.prompt).type("")
            moves += 1
        await check("en")
        assert moves > 20

        assert len(public_view._in_use) == 1
        builders.clear()
        assert len(public_view._in_use) == 0
