"""Many tables on the real lobby, outbox and store, over a network that misbehaves.

People pause their tables, and share them with programs that are always ready. In one crowd they
also kick each other, send reactions, and go off to play against bots.
One seed decides everything. `python -m tests.simulation.world SEEDS STEPS` runs it for long.
"""

import logging
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

import msgpack
import msgspec

from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.limits import REACTIONS
from nlk_server.host import HostClock
from nlk_server.lobby import roster
from nlk_server.lobby.link import Link
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Limits, Settings
from nlk_server.store.store import locked_store
from nlk_server.transport.outbox import Outbox
from tests.simulation.promises import Promises
from tests.support.rig import frame


class Crowd(NamedTuple):
    tables: list[str]
    people: int
    programs: int
    quarrels: bool = False


MANY = Crowd(["main", *(f"t{number}" for number in range(5))], people=18, programs=8)
# These play more games at each table, and are more often left alone with the programs.
FEW = Crowd(["t0", "t1", "t2"], people=7, programs=4)
QUARRELSOME = Crowd(["t0", "t1"], people=12, programs=2, quarrels=True)


class Cable(Link):
    """Bytes wait in it until the world moves them, a random number at a time."""

    def __init__(self, world, source="loopback"):
        super().__init__(source)
        self.world = world
        self.queued = []
        self.up, self.down = bytearray(), bytearray()
        self.at_host, self.at_client = FrameReader(2**14), FrameReader(2**20)
        self.announcing = Follower(world)
        self.promises = Promises(world, self)

    def send(self, data):
        if not self.closed:
            if not self.queued:
                self.world.outbox.add(self)
            message = msgpack.unpackb(data[4:])
            self.promises.check(message)
            if message["type"] == "events":
                # A game may be dealt and its table closed between two commits.
                deal = self.world.lobby.tables.of(self.player).deals.last
                self.world.deals.setdefault(deal.setup.game, deal)
            self.queued.append((data, message))

    def close(self):
        self.closed = True

    def flush(self):
        for data, message in self.queued:
            self.announcing.hear(message)
            self.down += data
        self.queued.clear()


class Unheard(Link):
    def send(self, data):
        pass

    def close(self):
        self.closed = True


class Follower:
    """Holds one stream of events equal to all that anybody else was told of that game."""

    def __init__(self, world):
        self.announced = world.announced
        self.game, self.count = None, 0

    def hear(self, message):
        for event in message.get("events", []):
            if event["type"] == "dealt":
                self.game, self.count = self.announced.setdefault(event["game"], []), 0
            if self.count == len(self.game):
                self.game.append(event)
            assert self.game[self.count] == event, "two clients heard different games"
            self.count += 1
        if message["type"] == "turn" and self.game is not None:
            assert self.game[self.count - 1]["type"] != "ended"


class Person:
    bot = False
    eagerness = 0.9  # the chance that they get ready at a `table` message
    break_ends_at = 0  # Until then they neither get ready nor connect again.
    hangs_up = False  # in this break
    moves_from = 0  # Before then they answer no prompt.
    last_interval = None

    def __init__(self, world, name):
        self.world, self.random, self.name = world, world.random, name
        self.token = self.cable = self.prompt = None
        self.source = self.random.choice(["loopback", "192.0.2.1"])
        self.sent, self.has_moved = [], False

    @property
    def on_a_break(self):
        return self.world.real < self.break_ends_at

    def take_a_break(self):
        self.break_ends_at = self.world.real + self.random.choice([5, 40, 150])
        self.hangs_up = self.random.random() < 0.4

    def connect(self):
        self.cable, self.follower, self.prompt = (
            Cable(self.world, self.source),
            Follower(self.world),
            None,
        )
        self.world.cables.append(self.cable)
        self.say("hello", protocol=1, name=self.name, bot=self.bot, token=self.token)

    def say(self, kind, **fields):
        self.cable.up += frame({"type": kind, **fields})

    def join(self):
        self.sent.clear()
        if self.world.crowd.quarrels and self.random.random() < 0.15:
            self.say("join", solo=True)
            return
        pick = self.random.choice
        rules = {name: pick(values) for name, values in OPTIONS.items()}
        watch = self.random.random() < 0.1
        shape = {"players": pick([0, 4, 5, 9]), "rules": rules, "match": pick([0, 3])}
        self.say(
            "join",
            table=pick(self.world.crowd.tables),
            watch=watch,
            wait=pick([False, True]),
            **shape,
        )

    def hear(self, message):
        self.follower.hear(message)
        match message:
            case {"type": "welcome"}:
                self.token = message["token"]
                if "table" not in message:
                    self.join()
            case {"type": "left"} | {"code": "table_full" | "kicked", "re": "join"}:
                self.join()
            case {"type": "table", "playing": False, "seat": seat, "players": players}:
                self.use_the_interval(message)
                is_eager = not self.on_a_break and self.random.random() < self.eagerness
                if is_eager and not players[seat]["ready"]:
                    self.say("ready")
                if len(players) < message.get("size", 4) and self.random.random() < 0.5:
                    self.say("add_bot", level=self.random.choice(["easy", "normal"]))
            case {"type": "turn"}:
                self.prompt = message
                if not self.bot and self.random.random() < 0.004:
                    self.say("pause", seconds=25)
                    self.moves_from = self.world.real + 26
            case {"code": "bad_token"}:
                assert not self.has_moved, "a player was forgotten"
                self.token = self.cable = None
            case {"type": "error", "code": code}:
                expected = ("stale_turn", "timeout", "bad_message", "table_full", "not_owner")
                if self.world.crowd.quarrels:
                    expected += ("kicked", "too_much_chat")
                assert code in expected, message
                self.world.counts[code] += 1

    def use_the_interval(self, table):
        """Do what people do between games: hurry the others, pause, take a break or leave."""
        waits = any(seat["connected"] and not seat["ready"] for seat in table["players"])
        if waits and table.get("owner") == self.name and self.random.random() < 0.2:
            self.say("start", warn=True)
        if table["commitment"] == self.last_interval:
            return
        self.last_interval = table["commitment"]
        if table.get("owner") == self.name and self.random.random() < 0.7:
            self.manage()
        elif self.random.random() < 0.4:
            self.take_a_break()
        if self.random.random() < 0.15:
            self.say("leave")

    def manage(self):
        """Ask for what only the owner may, as a client for people does."""
        pause = {"seconds": self.random.choice([2, 10, 45])}
        requests = [("pause", pause), ("unpause", {}), ("start", {"warn": True})]
        kind, fields = self.random.choice(requests)
        self.say(kind, **fields)

    def answer(self):
        if (prompt := self.prompt) and self.world.real >= self.moves_from:
            self.prompt = None
            self.sent.append({"turn": prompt["turn"], "move": self.random.choice(prompt["legal"])})
            self.say("move", **self.sent[-1])


class Quarreller(Person):
    def manage(self):
        table = self.cable.promises.table or {}
        seated = [seat["name"] for seat in table.get("players", [])]
        kept_out = [*table.get("at_door", []), *(kick["name"] for kick in table.get("kicked", []))]
        self.say("chat", text=self.random.choice(REACTIONS))
        if kept_out and self.random.random() < 0.5:
            self.say("admit", name=self.random.choice(kept_out))
        elif seated:
            self.say("kick", name=self.random.choice([*seated, *table.get("at_door", [])]))


class Program(Person):
    bot = True
    eagerness = 1

    def manage(self):
        """A program leaves its table as it is."""

    def use_the_interval(self, table):
        """A program only gets ready."""

    def take_a_break(self):
        """A program needs none."""


class World:
    def __init__(self, seed, folder, crowd):
        self.random, self.folder, self.crowd = Random(seed), folder, crowd
        self.settings = Settings(
            players=4, bots=1, seed=str(seed), turn_seconds=20, limits=Limits(tables=24)
        )
        self.real = self.date = 0.0  # the machine's clock, and its calendar
        self.visitors = 0
        self.stalls = []  # when each ended, and its length
        self.counts = Counter()
        self.announced = {}  # by game: the events that have left the host
        self.deals = {}  # by game: as last committed
        self.played, self.uncommitted = set(), set()
        # These are the moves that were sent in a pause, by game and by their place in it.
        self.held, self.held_uncommitted = {}, {}
        self.pauses = {}  # by table: who had paused it at the last commit, and until which date
        kind = Quarreller if crowd.quarrels else Person
        self.people = [kind(self, f"p{number}") for number in range(crowd.people)]
        self.people += [Program(self, f"bot{number}") for number in range(crowd.programs)]
        self.host, self.lobby = ExitStack(), None
        self.start_host()

    @property
    def now(self):
        return self.clock.now()

    def start_host(self):
        if self.lobby:
            self.store._failed = True  # so that it makes no last checkpoint
        self.host.close()
        self.clock, self.checkpoint = HostClock(lambda: self.real), None
        store = self.store = self.host.enter_context(locked_store(self.folder, lambda: self.date))
        self.lobby = Lobby(self.settings)
        store.load(self.lobby, self.now)
        self.lobby.open(self.now)
        self.outbox, self.cables = Outbox(self.commit, lambda: None, lambda: None), []
        self.uncommitted.clear()
        self.held_uncommitted.clear()
        for person in self.people:
            person.cable = None

    def latest_deals(self):
        tables = [t for name, t in self.lobby.tables.by_name.items() if not name.startswith("junk")]
        return {deal.setup.game: deal for table in tables if (deal := table.deals.last)}

    def running_pauses(self):
        tables = [table for table in self.lobby.tables.by_name.values() if table.pause.is_on]
        return {t.name: (t.pause.by, self.date + t.pause.ends_at - self.now) for t in tables}

    def commit(self):
        self.store.commit(self.lobby, self.now)
        self.played |= self.uncommitted
        self.uncommitted.clear()
        self.held |= self.held_uncommitted
        self.held_uncommitted.clear()
        self.deals |= self.latest_deals()
        self.pauses = self.running_pauses()
        for person in self.people:
            player = person.cable and person.cable.player
            if player and player.moves:
                person.has_moved = True

    def restart_host(self):
        """Before a commit, or between a commit and its announcement."""
        if self.random.random() < 0.5:
            self.commit()
        self.start_host()
        self.counts["restarts"] += 1
        restored = self.latest_deals()
        for game, events in self.announced.items():
            if game in restored:
                kept = msgspec.json.decode(msgspec.json.encode(restored[game].events))
                assert kept[: len(events)] == events, "an announced move was lost"
            else:
                assert self.has_ended(game), "an announced game was lost"
        self.deals |= restored
        pauses = self.running_pauses()
        # The store notes the date once a minute, so it may take a recent stall for downtime.
        slack = 1 + sum(length for end, length in self.stalls if end > self.real - 61)
        for name, (by, until) in self.pauses.items():
            if until > self.date + slack:
                assert name in pauses, "a restart ended a pause"
                assert pauses[name][0] == by
                assert pauses[name][1] > until - slack, "a restart ended a pause"
                self.counts["restarts in pauses"] += 1

    def has_ended(self, game):
        # A game's end may have had no audience, or may have come in the same commit as its deal.
        return self.announced[game][-1]["type"] == "ended" or self.deals[game].game.outcome

    def take(self, buffer, split):
        size = self.random.randint(1, 40) if split else len(buffer)
        data, buffer[:size] = bytes(buffer[:size]), b""
        return data

    def carry(self, person, split=False):
        cable = person.cable
        for body in cable.at_host.feed(self.take(cable.up, split)):
            self.receive(cable, body)
        for body in cable.at_client.feed(self.take(cable.down, split)):
            person.hear(msgpack.unpackb(body))
        self.counts["split reads"] += split

    def receive(self, cable, body):
        request, table = msgpack.unpackb(body), cable.player and self.lobby.tables.of(cable.player)
        deal = table and table.deal
        before = deal and len(deal.moves)
        if request["type"] == "move" and deal and table.pause.is_on:
            self.expect_move_after_pause(table, cable.player, request)
        if not self.lobby.receive_if_quick(cable, body, self.now):
            self.lobby.receive(cable, body, self.now)
        if request["type"] == "move" and deal and len(deal.moves) != before:
            move = (deal.setup.game, request["turn"])
            assert move not in self.played, "a move was played twice"
            assert move not in self.uncommitted, "a move was played twice"
            self.uncommitted.add(move)
            self.counts["moves"] += 1

    def expect_move_after_pause(self, table, player, request):
        """The first legal answer to the open prompt must become the game's next move."""
        deal = table.deal
        if table.seating.seat_of(player) != deal.game.to_move or request["turn"] != deal.turn:
            return
        place = (deal.setup.game, len(deal.moves))
        if request["move"] in deal.game.legal_moves and place not in self.held:
            self.held_uncommitted.setdefault(place, request["move"])

    def check_held_moves(self):
        for (game, number), move in self.held.items():
            moves = self.deals[game].moves
            assert number >= len(moves) or moves[number] == move, "a pause lost a move"
        self.counts["moves in pauses"] += len(self.held)

    def pass_time(self, seconds):
        while seconds > 0:
            step, second = min(seconds, 1), int(self.real)
            self.real, self.date, seconds = self.real + step, self.date + step, seconds - step
            self.lobby.tick(self.now)
            if int(self.real) > second:
                self.each_second()
        for cable in [cable for cable in self.cables if cable.closed]:
            self.cables.remove(cable)
            self.lobby.disconnect(cable, self.now)

    def each_second(self):
        self.lobby.expire(self.now)
        # A checkpoint takes a while, and a restart may come first.
        if self.checkpoint and self.random.random() < 0.3:
            self.checkpoint, _ = None, self.checkpoint()
            self.counts["checkpoints"] += 1
        self.checkpoint = self.checkpoint or self.store.due_checkpoint(self.now)

    def stall(self):
        """The host stands still. No game may move on because of it."""
        self.pass_time(0.002)
        before, seconds = self.progress(), self.random.choice([2, 25, 7 * 3600])
        self.real, self.date = self.real + seconds, self.date + seconds
        self.lobby.tick(self.now)
        self.lobby.expire(self.now)
        self.stalls.append((self.real, seconds))
        assert self.progress() == before, "a stall cost somebody a move"
        self.outbox.flush()  # as the sweep does; a kill before it would make the stall downtime
        self.counts["stalls"] += 1

    def progress(self):
        return {game: len(deal.moves) for game, deal in self.latest_deals().items()}

    def jump_clock(self):
        """The calendar is wrong for a few seconds."""
        jump = self.random.choice([-1, 1]) * self.random.choice([7 * 3600, 365 * 86400])
        self.date += jump
        self.pass_time(2)
        self.outbox.flush()
        self.date -= jump
        self.outbox.flush()
        self.counts["clock jumps"] += 1

    def visit(self):
        """A stranger chats at a table, or starts a game with bots, and hangs up."""
        self.visitors += 1
        name, churns = f"junk{self.visitors}", self.random.random() < 0.5
        requests = [{"type": "hello", "protocol": 1, "name": name}]
        if churns:
            requests += [
                {"type": "join", "table": name, "players": 4},
                *[{"type": "add_bot"}] * 3,
                {"type": "ready"},
            ]
        else:
            paused = {
                t: len(t.deal.moves)
                for t in self.lobby.tables.by_name.values()
                if t.deal and t.unattended
            }
            requests += [
                {
                    "type": "join",
                    "table": self.random.choice(self.crowd.tables),
                    "watch": self.random.random() < 0.5,
                }
            ]
            requests += [{"type": "chat", "text": "hi"}] * 20 + [{"type": "leave"}]
        link = Unheard(self.random.choice(["loopback", "192.0.2.1", "192.0.2.2"]))
        for request in requests:
            self.lobby.receive(link, msgpack.packb(request), self.now)
        self.lobby.disconnect(link, self.now)
        if not churns:
            assert all(t.deal and len(t.deal.moves) == n for t, n in paused.items()), (
                "a stranger unpaused"
            )
        assert self.lobby.tables.page(0).total <= self.settings.limits.tables
        self.counts["abandoned games" if churns else "visitors"] += 1

    def step(self):
        person, chance = self.random.choice(self.people), self.random.random()
        if chance < 0.0005:
            self.restart_host()
        elif chance < 0.002:
            self.pass_time(self.random.choice([5, 25, 35]))
        elif chance > 0.9995:
            self.stall()
        elif chance > 0.999:
            self.jump_clock()
        elif chance > 0.985:
            self.visit()
        elif person.cable is None:
            if chance < 0.2 and not person.on_a_break:
                person.connect()
        elif chance < 0.02 and person.on_a_break and person.hangs_up:
            person.cable.close()
            person.cable = None
        elif chance < 0.006:
            if chance < 0.004:  # otherwise the link dies without the host noticing
                person.cable.close()
            person.cable = None
            self.counts["drops"] += 1
            if self.random.random() < 0.2:
                person.take_a_break()
        elif chance < 0.03 and person.sent:
            person.say("move", **self.random.choice([person.sent[-1], *person.sent[-20:]]))
            self.counts["repeated or late moves"] += 1
        elif chance < 0.031:
            person.say(self.random.choice(["leave", "unready", "remove_bot"]))
        elif chance < 0.04:
            if not person.on_a_break:
                person.say("ready")
        elif chance < 0.048:
            person.manage()
        elif chance < 0.05:
            person.take_a_break()
        else:
            person.answer()
            self.carry(person, split=chance > 0.8)
        self.pass_time(0.002)
        if self.random.random() < 0.3:
            self.outbox.flush()

    def calm_down(self):
        """With everybody back on a sound network, every game so far must end."""
        self.outbox.flush()
        games = list(self.announced)
        for _ in range(5000):
            if all(map(self.has_ended, games)):
                self.counts["games"] += len(games)
                return
            for person in self.people:
                if person.cable is None:
                    person.connect()
                person.answer()
                self.carry(person)
            self.pass_time(0.5)
            self.outbox.flush()
        raise AssertionError("a game never ended")


def simulate(seed, steps, folder, crowd=MANY):
    world = World(seed, folder, crowd)
    with world.host, patch.multiple(roster, SEATLESS_KEPT=30, _PURGE_EVERY=5):
        for _ in range(steps):
            world.step()
        world.calm_down()
        world.check_held_moves()
    return world.counts


if __name__ == "__main__":
    logging.disable()
    total = Counter()
    for seed in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            crowd = (MANY, FEW, QUARRELSOME)[seed % 3]
            total += simulate(seed, int(sys.argv[2]), Path(folder), crowd)
        print(f"seed {seed}: {dict(total)}", flush=True)
