"""People who share one data folder play an evening at a real host, under trio's mock clock.

Each person runs real sessions, one after another. In each they play or watch, at a pace that keeps
them behind the host, and it ends in a way that the seed chooses: they quit, are killed or lose the
link, either just after going out or at any moment. Whoever owns the table sometimes pauses it. A
bot that is always ready plays too, and saves its games in the same folder. At the end each person
looks in once more, and then everybody's record must be the host's, game for game.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from random import Random
from unittest.mock import patch

import trio
from trio.testing import MockClock, wait_all_tasks_blocked

from nlk_client import connect
from nlk_client.bots.runner import BotRunner, Report
from nlk_client.coach.history import history_of
from nlk_client.coach.progress import FORMAT, Progress
from nlk_client.coach.stats import stats_of
from nlk_client.connection.token_store import Ticket
from nlk_client.errors import Unreachable, ungrouped
from nlk_client.i18n import Translator
from nlk_client.saved_games import records_of
from nlk_client.session.config import Preferences, SessionConfig
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.session.session import Arrival, Decision, Happened, open_session
from nlk_lab.bots.loading import load_bot
from nlk_net.game.events import Out
from nlk_net.protocol import requests
from nlk_net.protocol.replies import TableInfo
from nlk_server.host import InProcess, open_host
from nlk_server.lobby.accounts import Accounts
from nlk_server.settings import Settings
from tests.support.games import HASTY
from tests.support.network import Network

PEOPLE = ("Ann", "Béla", "Оксана")
BOT = "Robo"
_LONGEST_EVENING = 48 * 3600


class Person:
    def __init__(self, evening, name):
        self.evening, self.name = evening, name
        self.random = Random(f"{evening.seed} {name}")
        self.ticket = Ticket()
        self.network = Network(evening.nursery, evening.host)

    async def live(self):
        while not self.evening.is_over:
            watch = self.random.random() < 0.2
            await self.visit(watch, self.random.choice(["quit", "kill", "drop"]))
            await trio.sleep(self.random.choice([1, 10, 200]))

    async def visit(self, watch, ending):
        """Run one session. A "kill" leaves it no time to save, nor to say goodbye."""
        join = requests.Join(watch=watch, wait=True)
        preferences = Preferences(name=self.name, join=join, pace=0.2)
        config = SessionConfig(records=self.evening.folder)
        self.network.down = False
        with trio.CancelScope() as process, suppress(Unreachable), ungrouped():
            async with (
                connect(
                    self.network,
                    name=self.name,
                    join=join,
                    ticket=self.ticket,
                    account_secret=self.name.encode().ljust(32),
                    reconnect_seconds=30,
                ) as client,
                open_session(
                    client, preferences, config, ThreadSearcher(HASTY), Translator("en")
                ) as session,
            ):
                await self.play_for_a_while(session, ending)
                if ending == "drop":
                    self.network.cut()
                    await trio.sleep(self.random.choice([5, 25, 100]))
                    self.network.down = False
                    await self.play_for_a_while(session, "quit")
                elif ending == "kill":
                    session.recorder = None
                    self.network.cut()
                    process.cancel()

    async def play_for_a_while(self, session, ending):
        counts = self.evening.counts
        with trio.move_on_after(self.random.choice([15, 100, 300])):
            while not self.evening.is_over:
                news = await session.next()
                game = session.state.game
                went_out = isinstance(news, Happened) and Out(game.seat) in news.events
                if went_out and not game.ended and self.random.random() < 0.8:
                    counts[f"{ending} after going out"] += 1
                    saved = records_of(self.evening.folder, game.dealt.game, game.seat)
                    assert any(each.record.has_result for each in saved), "going out was not saved"
                    return
                await self.answer(session, news)
        game = session.state.game
        if game and not game.ended and game.seat not in (None, *game.out):
            counts[f"{ending} with cards"] += 1

    async def answer(self, session, news):
        state = session.state
        if isinstance(news, Decision) and state.is_owner and self.random.random() < 0.03:
            await self.pause(session)
        if isinstance(news, Decision):
            await trio.sleep(self.random.random())
            await session.send(requests.Move(news.prompt.turn, news.prompt.legal[0]))
        elif isinstance(news, Arrival | TableInfo):
            between_games = not (state.watching or state.table.playing)
            if between_games and not state.said_ready:
                await session.send(state.ready())

    async def pause(self, session):
        await session.send(requests.Pause())
        await trio.sleep(60)
        if self.evening.host.lobby.tables.find("main").pause.is_on:
            self.evening.counts["pauses"] += 1
        await session.send(requests.Unpause())


class SlowClient:
    """Without a delay, a bot among house bots would play for ever at one instant of the clock."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, name):
        return getattr(self.client, name)

    async def send(self, *asked):
        await trio.sleep(1)
        await self.client.send(*asked)


class Evening:
    def __init__(self, seed, games, folder):
        self.seed, self.games, self.folder = seed, games, folder
        self.counts = Counter()
        self.at_host = defaultdict(dict)  # By name and game, whether the host counted a loss.

    @property
    def is_over(self):
        return self.counts["games"] >= self.games

    def count(self, players, _table, events):
        game, ended = events[0].game, events[-1]
        self.counts["games"] += 1
        for seat, player in enumerate(players):
            self.at_host[player.name][game] = seat == ended.loser

    async def run(self):
        settings = Settings(players=4, bots=2, seed=str(self.seed), turn_seconds=20)
        with trio.fail_after(_LONGEST_EVENING):
            async with open_host(settings) as self.host, trio.open_nursery() as self.nursery:
                people = [Person(self, name) for name in PEOPLE]
                self.nursery.start_soon(self.run_bot)
                async with trio.open_nursery() as lives:
                    for person in people:
                        lives.start_soon(person.live)
                await self.end_last_game()
                for person in people:
                    await person.visit(watch=True, ending="quit")
                await wait_all_tasks_blocked()
                self.standings = self.host.lobby.accounts.tonight(trio.current_time())
                self.nursery.cancel_scope.cancel()

    async def run_bot(self):
        join = requests.Join(wait=True)
        async with connect(InProcess(self.host), name=BOT, bot=True, join=join) as client:
            runner = BotRunner(
                SlowClient(client), load_bot("normal"), Report(folder=self.folder), "seed"
            )
            await runner.play(None)

    async def end_last_game(self):
        """Wait until the host has counted every game that a person was dealt into."""
        table = self.host.lobby.tables.find("main")
        while table.deal and set(table.deal.setup.names) & set(PEOPLE):
            await trio.sleep(5)

    def check(self):
        standings = {row.name: row for row in self.standings}
        for name in [name for name in (*PEOPLE, BOT) if name in self.at_host]:
            history = history_of(self.folder, name)
            assert not history.problems
            records = [saved.record for saved in history.played if saved.record.has_result]
            saved = {record.dealt.game: record.lost for record in records}
            assert saved == self.at_host[name], f"{name}'s games differ from the host's"
            stats = stats_of(reversed(records), Progress(FORMAT))
            row = standings[name]
            assert (stats.games, stats.losses) == (row.games, row.losses), f"{name}'s stats differ"
            self.counts["watched"] += len(history.watched)
            self.counts["results told later"] += sum(1 for each in records if each.header.ended)


def spend_evening(seed, games, folder):
    """Play an evening, check the records, and return how often each thing happened."""
    evening = Evening(seed, games, folder)
    keep_results = Accounts.keep_results

    def counting(accounts, *result):
        evening.count(*result)
        keep_results(accounts, *result)

    with (
        patch.object(Accounts, "keep_results", counting),
        # The waits before reconnecting, and the order in which trio runs tasks, follow the seed.
        patch("nlk_client.connection.client.random", Random(seed)),
        patch("trio._core._run._r", Random(seed)),
        patch("trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING", new=True),
        ungrouped(),
    ):
        trio.run(evening.run, clock=MockClock(autojump_threshold=0))
    evening.check()
    return evening.counts
