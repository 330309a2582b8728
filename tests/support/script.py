"""The line client against a real host in this process, with a console that a test drives."""

import math
from contextlib import asynccontextmanager

import pytest
import trio
from trio.testing import MockClock, wait_all_tasks_blocked, wait_all_threads_completed

from nlk_client import connect
from nlk_client.i18n import Translator, current_language
from nlk_client.line.client import LineClient
from nlk_client.line.console import Console, Line
from nlk_client.session.config import Preferences, Reach, SessionConfig
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.session.session import open_session
from nlk_client.text.style import Style
from nlk_net.protocol.requests import Join
from nlk_server.host import InProcess
from tests.support.games import HASTY


async def wait_until_settled():
    """Wait until all tasks are blocked, and until the threads that search for hints have ended.

    A mock clock stands still meanwhile. It would otherwise jump for as long as a thread really
    takes, and so by more on a busy machine.
    """
    with pytest.MonkeyPatch.context() as patch:
        clock = trio.lowlevel.current_clock()
        # If another task has stopped the clock, it is that task which starts it again.
        if isinstance(clock, MockClock) and clock.autojump_threshold < math.inf:
            patch.setattr(clock, "autojump_threshold", math.inf)
        await wait_all_tasks_blocked()
        while trio.to_thread.current_default_thread_limiter().borrowed_tokens:
            await wait_all_threads_completed()
            await wait_all_tasks_blocked()


class Script(Console):
    def __init__(self, interactive):
        super().__init__(Style("utf-8"), interactive=interactive)
        self.keys, self._lines = trio.open_memory_channel(10_000)
        self.shown = []
        self.done = False

    def show(self, *lines):
        self.shown += map(self.style.text, lines)

    async def read(self):
        return await anext(self._lines, None)

    async def type(self, *texts):
        """Returns what was shown in answer."""
        before = len(self.shown)
        for text in texts:
            self.keys.send_nowait(text if isinstance(text, Line) else Line(text, self.question))
        await wait_until_settled()
        return "\n".join(self.shown[before:])

    async def end_input(self):
        self.keys.close()
        await wait_all_tasks_blocked()

    async def enter_until(self, text):
        while text not in (shown := await self.type("")):
            assert shown
        return shown

    @property
    def text(self):
        return "\n".join(self.shown)


def session_options(**options):
    """Sort the options into the player's preferences and the session's configuration."""
    chosen = {name: options.pop(name) for name in Preferences.__annotations__ if name in options}
    if "web_address" in options:
        options["reach"] = Reach(page=options.pop("web_address"))
    return Preferences(**chosen), SessionConfig(**options)


@asynccontextmanager
async def person(
    host, name="Ann", *, interactive=True, join=None, language=None, ticket=None, **options
):
    script, join = Script(interactive), Join(**join or {})
    preferences, config = session_options(name=name, join=join, **options)
    translator = Translator(language or current_language())
    endpoint = host if hasattr(host, "open") else InProcess(host)

    async def run():
        async with connect(
            endpoint, name=name, join=join, reconnect_seconds=600, ticket=ticket
        ) as client:
            async with open_session(
                client, preferences, config, ThreadSearcher(HASTY), translator
            ) as session:
                client = LineClient(session, script)
                script.model = client.model
                await client.run()
        script.done = True

    async with trio.open_nursery() as nursery:
        nursery.start_soon(run)
        await wait_all_tasks_blocked()
        yield script
        nursery.cancel_scope.cancel()
