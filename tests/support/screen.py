"""The full-screen client under Textual's pilot, against a real host."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from unittest.mock import patch

import trio
from textual.events import Key

from nlk_client.connection.client import connect
from nlk_client.i18n import current_translator
from nlk_client.screen.app import GameApp
from nlk_client.screen.frame import KeyPress
from nlk_client.screen.trio_guest import guest_run
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.session.session import open_session
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.games import HASTY
from tests.support.processes import TIMEOUT
from tests.support.script import session_options


class Player:
    def __init__(self, app, pilot, host, nursery):
        self.app, self.pilot, self.host, self.nursery = app, pilot, host, nursery
        self.model, self.scene, self.keyboard = app.model, app.model.scene, app.keyboard

    @property
    def text(self):
        """What is on the screen, dialogs and all."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        async with asyncio.timeout(TIMEOUT):
            while not condition():
                await asyncio.sleep(0.002)

    async def see(self, text):
        await self.until(lambda: text in self.text)

    async def pass_time(self, seconds):
        jumped = asyncio.Event()

        async def jump():  # in a task of trio's, which would not notice a jump from outside
            trio.lowlevel.current_clock().jump(seconds)
            jumped.set()

        self.nursery.start_soon(jump)
        await jumped.wait()

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def act(self, target):
        """Give the app a key or a click directly, which is much faster than the pilot."""
        done = asyncio.Event()

        async def act():
            await self.app.act(target)
            done.set()

        self.app.call_later(act)
        await done.wait()

    def burst(self, *keys):
        """All at once, as over a slow link."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))

    async def click(self, action):
        """On a cell where the canvas says that the thing is on top."""
        view = self.app.table_view
        view.redraw()
        box = next(box for box, named in view.canvas.targets if named == action)
        assert view.canvas.target_at(box.x + 1, box.y) == action
        await self.pilot.click(view, offset=(box.x + 1, box.y))

    async def next_decision(self):
        """The next prompt, or None at the end of the game."""
        scene = self.scene
        await self.until(lambda: scene.prompt or (scene.game and not scene.running))
        return scene.prompt

    async def play_until(self, condition):
        while (prompt := await self.next_decision()) and not condition(prompt):
            await self.until(lambda: not self.app.guarded)
            await self.act(KeyPress("enter"))
            await self.until(lambda: self.scene.prompt is not prompt)
        return prompt


@asynccontextmanager
async def on_screen(
    settings=None, size=(80, 24), endpoint=None, clock=None, search=HASTY, **chosen
):
    """With a mock `clock`, time passes for the host and the client only in `Player.pass_time`."""
    preferences, config = session_options(**{"name": "Anna", **chosen})
    settings = Settings(**{"seed": "screen", **(settings or {})})
    made, shown = asyncio.get_running_loop().create_future(), trio.Event()

    async def under_trio():
        async with open_host(settings) as host, trio.open_nursery() as nursery:
            way = endpoint(nursery, host) if endpoint else InProcess(host)
            options = {"name": preferences.name, "join": preferences.join}
            async with (
                connect(way, **options, reconnect_seconds=TIMEOUT) as client,
                open_session(
                    client, preferences, config, ThreadSearcher(search), current_translator()
                ) as session,
            ):
                made.set_result((session, host, nursery))
                await shown.wait()
                await app.model.run()
            nursery.cancel_scope.cancel()

    start_run = partial(trio.lowlevel.start_guest_run, clock=clock)
    async with AsyncExitStack() as stack:
        with patch.object(trio.lowlevel, "start_guest_run", start_run):
            finished = await stack.enter_async_context(guest_run(under_trio))
        session, host, nursery = await made
        app = GameApp(session)
        async with app.run_test(size=size) as pilot:
            shown.set()
            player = Player(app, pilot, host, nursery)
            player.finished = finished
            await player.until(lambda: player.scene.table)
            yield player
