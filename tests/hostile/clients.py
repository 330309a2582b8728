"""Every client and command that talks to a host, each run in this process against a mock.

The commands run from `main` on, as a user's do. Only the socket, the clock, the keyboard and the
threads are replaced. Each function returns the error with which its client ended, or "".
"""

import io
import math
import sys
from contextlib import ExitStack, redirect_stderr
from functools import partial, partialmethod
from unittest.mock import AsyncMock, patch

import msgspec
import trio
from textual.events import Key
from trio.testing import MockClock

from nlk_cli import main, presenting, running
from nlk_cli.commands import admin as admin_command
from nlk_client import Address, ClientError, run_bot
from nlk_client.errors import ungrouped
from nlk_client.folders import data_folder
from nlk_client.line import console
from nlk_client.model.actions import reachable
from nlk_client.screen import trio_guest
from nlk_client.screen.app import GameApp
from nlk_client.session.alarms import AlarmInRounds
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.web import gateway
from nlk_client.web.cookie import new_identity
from nlk_client.web.messages import Entry, PageSettings, Tap, changed_parts
from nlk_client.web.view import ViewBuilder
from nlk_net.bots import normal
from nlk_server.admin_file import AdminFile, offering_admin
from tests.support.games import HASTY

ADDRESS = "localhost:1"  # Nothing connects to it, since `Address.open` is replaced.
# These would end the run early, or have nothing to do with the host.
_ACTIONS_LEFT_OUT = ("quit", "ask_to_leave", "language", "puzzles")


def run_against(host, client, random):
    """Run one of `CLIENTS`, and return the error with which it ended, or ""."""
    clock = MockClock(autojump_threshold=0)
    run, trio_run = running.run, partial(trio.run, clock=clock)

    def run_on_mock_clock(work, runner=None):
        run(work, runner if runner is trio_guest.run_as_guest else trio_run)

    async def without_thread(function, *arguments, **_options):
        await trio.lowlevel.checkpoint()
        return function(*arguments)

    def hasty_searcher(*_arguments):
        return ThreadSearcher(HASTY)

    replaced = [
        (Address, "open", lambda _address: host.open()),
        (running, "run", run_on_mock_clock),
        (admin_command, "run", run_on_mock_clock),
        (trio, "run", trio_run),
        (trio.lowlevel, "start_guest_run", partial(trio.lowlevel.start_guest_run, clock=clock)),
        (trio.to_thread, "run_sync", without_thread),
        (presenting, "ThreadSearcher", hasty_searcher),
        (gateway, "VisitorSearcher", hasty_searcher),
        (sys, "stdin", None),
    ]
    with ExitStack() as patches:
        for owner, name, value in replaced:
            patches.enter_context(patch.object(owner, name, value))
        return CLIENTS[client](random)


def nlk(*arguments):
    errors = io.StringIO()
    with patch.object(sys, "argv", ["nlk", *arguments]), redirect_stderr(errors):
        try:
            main.main()
        except SystemExit as exit:
            status = exit.code or 0
    error = errors.getvalue().removesuffix("\n")
    assert (status, error[:6]) in ((0, ""), (1, "Error:"), (1, "Помилк")), (status, error)
    return error


def _actions():
    return [
        action for action in reachable(with_coach=False) if action.name not in _ACTIONS_LEFT_OUT
    ]


def _join(random, *options):
    language = random.choice(["en", "en", "uk"])
    pace = random.choice(["0", "0.01", "0.5"])
    options = [*options, "--name", "Ann", "--lang", language, "--pace", pace, "--reconnect", "10"]
    return nlk("join", ADDRESS, *options)


def line_client(random, *options):
    words = [action.word for action in _actions() if action.word not in ("", "bell")]

    def typed():
        if random.random() < 0.3:
            return f"{random.choice(words)}\n".encode()
        return b"\n"

    with patch.object(console, "_read_stdin", typed):
        return _join(random, "--plain", *options)


def line_watcher(random):
    return line_client(random, "--watch")


def screen(random):
    keys = [action.keys[0] for action in _actions() if action.keys and action.keys[0] != "c"]
    size = random.choice([(80, 24), (120, 40), (50, 16)])
    show_while, run_async = trio_guest.show_while, GameApp.run_async
    terminal = sys.stdout  # Textual replaces this while it runs.

    def look_and_press(app, done):
        done.set()
        for strip in app.screen._compositor.render_strips():
            print(strip.text, file=terminal)
        key = random.choice([random.choice(keys), "enter", "escape"])
        app.post_message(Key(key, key if len(key) == 1 else None))

    async def use(app, clock):
        while True:
            clock.autojump_threshold = 0
            await trio.sleep(3)
            # Time stands still while Textual works.
            clock.autojump_threshold = math.inf
            done = trio.Event()
            app.call_later(look_and_press, app, done)
            await done.wait()

    async def show_and_use(app, work):
        clock = trio.lowlevel.current_clock()
        clock.autojump_threshold = math.inf

        async def work_and_use():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(use, app, clock)
                await work()
                nursery.cancel_scope.cancel()

        try:
            await show_while(app, work_and_use)
        finally:
            clock.autojump_threshold = 0
            if app._exception:
                raise app._exception

    with (
        patch.object(presenting, "full_screen_possible", lambda: True),
        patch.object(trio_guest, "show_while", show_and_use),
        patch.object(GameApp, "run_async", partialmethod(run_async, headless=True, size=size)),
    ):
        return _join(random, "--bell")


def visit(random, *, watch=False):
    """Enter the gateway, and do what a page does: take views, and tap."""
    names = [action.name for action in _actions()]

    async def use_page(nursery):
        entrance = gateway.Gateway(Address.parse(ADDRESS), None, nursery)
        identity = new_identity()
        settings = PageSettings(pace=random.choice([0, 0.5]), lessons=True)
        entry = Entry("Ann", watch=watch, settings=settings)
        await entrance.enter(identity, entry, gateway.Caller(address="::1", page=""))
        visit = entrance.admitted[identity.secret].visit
        page = AlarmInRounds(entrance.rounds)
        visit.attach(page)
        builder, shown = ViewBuilder(), None
        while not visit.ending:
            page.set(trio.current_time() + 5)
            view = visit.view(builder)
            msgspec.json.encode(changed_parts(shown, view))
            shown, scene = view, visit.model.scene
            if scene.prompt and random.random() < 0.8:
                visit.tap(Tap("move", scene.suggested, scene.prompt.turn))
            elif visit.model.shown.question:
                visit.tap(Tap("answer", "0"))
            elif view and random.random() < 0.3:
                visit.tap(Tap(random.choice(names)))
            await page.wait()
        return visit.ending.text

    async def main():
        async with trio.open_nursery() as nursery:
            ending = await use_page(nursery)
            nursery.cancel_scope.cancel()
        return ending

    # The gateway logs a bug and goes on. Here it must fail the run.
    with patch.object(gateway.log, "error", _raise_logged):
        try:
            with ungrouped():
                return trio.run(main)
        except ClientError as error:
            return str(error)


def _raise_logged(_text, exc_info):
    raise exc_info


def bot_command(random):
    games = str(data_folder() / "games")
    options = random.choice([[], ["--trace"], ["--bot", "easy"]])
    return nlk(
        "bot", ADDRESS, "--name", "Ann", "--save-games", games, "--reconnect", "10", *options
    )


def bot_script(_random):
    def choose(turn):
        """Print the host's texts as an author might, and rely on what the docs promise."""
        view = turn.view
        print(*turn.legal, *view.hand, *turn.events[0].names, view.trump, view.drawn)
        assert len(set(turn.legal)) == len(turn.legal)
        assert len(view.hand) == view.counts[view.seat]
        return normal(turn)

    try:
        score = run_bot(choose, ADDRESS, name="Ann", games=1)
    except ClientError as error:
        return str(error)
    print(f"Lost {score.losses} of {score.games}.")
    return ""


def tables(random):
    return nlk("tables", ADDRESS, "--lang", random.choice(["en", "uk"]))


def standings(random):
    return nlk("standings", ADDRESS, *random.choice([[], ["--json"], ["--all-time"]]))


def admin(_random):
    folder = data_folder() / "host"
    folder.mkdir(parents=True)
    with offering_admin(folder, AdminFile(ADDRESS, "token")):
        return nlk("admin", "tables", "--data", str(folder))


def web(_random):
    """Run `nlk web` until it would serve. From there on, only its visits talk to the host."""
    with patch("nlk_cli.commands.web._serve_until_stopped", AsyncMock()):
        return nlk("web", ADDRESS, "--key", "key")


PLAYERS = {
    "line": line_client,
    "screen": screen,
    "visit": visit,
    "bot": bot_command,
    "run_bot": bot_script,
}
WATCHERS = {"line watcher": line_watcher, "watching visit": partial(visit, watch=True)}
COMMANDS = {"tables": tables, "standings": standings, "admin": admin, "web": web}
# Each of `COMMANDS` needs the answer to one request.
REQUESTS = {"tables": "list_tables", "standings": "get_standings", "admin": "admin", "web": "ping"}
CLIENTS = PLAYERS | WATCHERS | COMMANDS
