"""Many tables on the real lobby, outbox and store, over a network that misbehaves.

One seed decides everything. `python -m tests.simulation.world SEEDS STEPS` runs it for long.
"""

import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from random import Random

import msgpack
import msgspec

from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.framing import FrameReader
from nlk_server.lobby.link import Link
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.store.store import locked_store
from nlk_server.transport.outbox import Outbox
from tests.support.rig import frame

TABLES = ["main", *(f"t{number}" for number in range(5))]


class Cable(Link):
    """Bytes wait in it until the world moves them, a random number at a time."""

    def __init__(self, world):
        super().__init__("loopback")
        self.world = world
        self.queued = []
        self.up, self.down = bytearray(), bytearray()
        self.at_host, self.at_client = FrameReader(2**14), FrameReader(2**20)
        self.announcing = Follower(world)

    def send(self, data):
        if not self.closed:
            if not self.queued:
                self.world.outbox.add(self)
            self.queued.append(data)

    def close(self):
        self.closed = True

    def flush(self):
        for data in self.queued:
            self.announcing.hear(msgpack.unpackb(data[4:]))
            self.down += data
        self.queued.clear()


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
    def __init__(self, world, name):
        self.world, self.random, self.name = world, world.random, name
        self.token = self.cable = self.prompt = None
        self.sent = []

    def connect(self):
        self.cable, self.follower, self.prompt = Cable(self.world), Follower(self.world), None
        self.world.cables.append(self.cable)
        self.say("hello", protocol=1, name=self.name, token=self.token)

    def say(self, kind, **fields):
        self.cable.up += frame({"type": kind, **fields})

    def join(self):
        pick = self.random.choice
        rules = {name: pick(values) for name, values in OPTIONS.items()}
        watch = self.random.random() < 0.1
        self.say("join", table=pick(TABLES), players=pick([0, 4, 5, 9]), rules=rules, watch=watch)
        self.sent.clear()

    def hear(self, message):
        self.follower.hear(message)
        match message:
            case {"type": "welcome"}:
                self.token = message["token"]
                if "table" not in message:
                    self.join()
            case {"type": "left"} | {"code": "table_full", "re": "join"}:
                self.join()
            case {"type": "table", "playing": False, "seat": seat, "players": players}:
                if not players[seat]["ready"] and self.random.random() < 0.9:
                    self.say("ready")
                if len(players) < message.get("size", 4) and self.random.random() < 0.5:
                    self.say("add_bot", level=self.random.choice(["easy", "normal"]))
            case {"type": "turn"}:
                self.prompt = message
            case {"type": "error", "code": code}:
                expected = ("stale_turn", "timeout", "bad_message", "table_full")
                assert code in expected, message
                self.world.counts[code] += 1

    def answer(self):
        if prompt := self.prompt:
            self.prompt = None
            self.sent.append({"turn": prompt["turn"], "move": self.random.choice(prompt["legal"])})
            self.say("move", **self.sent[-1])


class World:
    def __init__(self, seed, folder):
        self.random, self.folder = Random(seed), folder
        self.settings = Settings(players=4, bots=1, seed=str(seed), turn_seconds=20)
        self.now = 0.0
        self.counts = Counter()
        self.announced = {}  # by game: the events that have left the host
        self.deals = {}  # by game: as last committed
        self.played, self.uncommitted = set(), set()
        self.people = [Person(self, f"p{number}") for number in range(24)]
        self.host = ExitStack()
        self.start_host()

    def start_host(self):
        self.host.close()
        store = self.host.enter_context(locked_store(self.folder, lambda: self.now))
        self.lobby = Lobby(self.settings)
        store.load(self.lobby, self.now)
        self.lobby.open(self.now)
        self.commit = lambda: (store.commit(self.lobby, self.now), self.note_commit())
        self.outbox, self.cables = Outbox(self.commit, lambda: None), []
        self.uncommitted.clear()
        for person in self.people:
            person.cable = None

    def latest_deals(self):
        tables = filter(None, map(self.lobby.tables.find, TABLES))
        return {deal.setup.game: deal for table in tables if (deal := table.deals.last)}

    def note_commit(self):
        self.played |= self.uncommitted
        self.uncommitted.clear()
        self.deals |= self.latest_deals()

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
        self.lobby.receive(cable, body, self.now)
        if request["type"] == "move" and deal and len(deal.moves) != before:
            move = (table.name, request["turn"])
            assert move not in self.played, "a move was played twice"
            assert move not in self.uncommitted, "a move was played twice"
            self.uncommitted.add(move)
            self.counts["moves"] += 1

    def pass_time(self, seconds):
        self.now += seconds
        self.lobby.tick(self.now)
        for cable in [cable for cable in self.cables if cable.closed]:
            self.cables.remove(cable)
            self.lobby.disconnect(cable, self.now)

    def step(self):
        person, chance = self.random.choice(self.people), self.random.random()
        if chance < 0.0005:
            self.restart_host()
        elif chance < 0.002:
            self.pass_time(self.random.choice([5, 25, 35]))
        elif person.cable is None:
            if chance < 0.2:
                person.connect()
        elif chance < 0.006:
            if chance < 0.004:  # otherwise the link dies without the host noticing
                person.cable.close()
            person.cable = None
            self.counts["drops"] += 1
        elif chance < 0.03 and person.sent:
            person.say("move", **self.random.choice([person.sent[-1], *person.sent[-20:]]))
            self.counts["repeated or late moves"] += 1
        elif chance < 0.031:
            person.say(self.random.choice(["leave", "unready", "remove_bot"]))
        elif chance < 0.04:
            person.say("ready")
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


def simulate(seed, steps, folder):
    world = World(seed, folder)
    with world.host:
        for _ in range(steps):
            world.step()
        world.calm_down()
    return world.counts


if __name__ == "__main__":
    total = Counter()
    for seed in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            total += simulate(seed, int(sys.argv[2]), Path(folder))
        print(f"seed {seed}: {dict(total)}", flush=True)
