"""The host without sockets or a clock. Guests speak plain dicts, as a stranger's client would."""

from collections import defaultdict

import msgpack

from nlk_server.lobby.link import Link
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings


def frame(message):
    body = msgpack.packb(message)
    return len(body).to_bytes(4, "big") + body


class Guest(Link):
    def __init__(self, rig, source):
        super().__init__(source)
        self.rig = rig
        self.heard = []
        self.answered = None

    def send(self, data):
        assert int.from_bytes(data[:4], "big") == len(data) - 4
        if not self.closed:
            self.heard.append(msgpack.unpackb(data[4:]))

    def close(self):
        self.closed = True

    def say(self, kind, /, **fields):
        """Returns what came back."""
        return self.say_bytes(msgpack.packb({"type": kind, **fields}))

    def say_bytes(self, body):
        before = len(self.heard)
        if not self.rig.lobby.receive_if_quick(self, body, self.rig.now):
            self.rig.lobby.receive(self, body, self.rig.now)
        self.rig.commit()
        return self.heard[before:]

    def refused(self, kind, /, **fields):
        """The code of the one error that came back."""
        (error,) = self.say(kind, **fields)
        assert (error["type"], error["re"]) == ("error", kind)
        return error["code"]

    def drop(self):
        self.close()
        self.rig.lobby.disconnect(self, self.rig.now)
        self.rig.commit()

    def all(self, kind):
        return [message for message in self.heard if message["type"] == kind]

    def last(self, kind):
        return self.all(kind)[-1]

    def events(self, kind=None):
        events = [event for message in self.all("events") for event in message["events"]]
        return [event for event in events if kind in (None, event["type"])]

    @property
    def token(self):
        return self.last("welcome")["token"]

    @property
    def table(self):
        return self.last("table")

    @property
    def names(self):
        return [player["name"] for player in self.table["players"]]

    @property
    def prompt(self):
        """The open one, if any."""
        for message in reversed(self.heard):
            if message["type"] in ("events", "left") or self.closed:
                return None
            if message["type"] == "turn":
                return None if message is self.answered else message
        return None

    def move(self, pick=0):
        self.answered = prompt = self.prompt
        return self.say("move", turn=prompt["turn"], move=prompt["legal"][pick])


class Rig:
    def __init__(self, store=None, **settings):
        self.now = 0.0
        self.store = store
        self.lobby = Lobby(Settings(**{"seed": "tests", **settings}))
        self.guests = []
        self.moves = defaultdict(list)
        if store:
            store.load(self.lobby, self.now)
        self.lobby.open(self.now)

    def commit(self):
        for game, move in self.lobby.journal.moves:
            self.moves[game].append(move)
        self.store.commit(self.lobby, self.now) if self.store else self.lobby.journal.clear()

    def connect(self, source="loopback"):
        self.guests.append(Guest(self, source))
        return self.guests[-1]

    def resume(self, guest):
        return self.hello("ignored", token=guest.token)

    def hello(self, name, source="loopback", **fields):
        guest = self.connect(source)
        guest.say("hello", protocol=1, name=name, **fields)
        return guest

    def join(self, name, *, ready=False, source="loopback", **fields):
        guest = self.hello(name, source)
        guest.say("join", **fields)
        if ready:
            guest.say("ready")
        return guest

    def program(self, name, *, ready=True):
        guest = self.hello(name, bot=True)
        guest.say("join", wait=True)
        if ready:
            guest.say("ready")
        return guest

    def seat(self, names, **fields):
        return [self.join(name, **{"ready": True, **fields}) for name in names]

    def wait(self, seconds):
        end = self.now + seconds
        while self.lobby.deadline <= end:
            self.now = max(self.now, self.lobby.deadline)
            self.lobby.tick(self.now)
        self.now = end
        self.lobby.expire(self.now)
        self.commit()

    def think(self, strategy):
        """Make the next move that a hard bot owes, if there is one."""
        if job := self.lobby.next_search():
            self.lobby.searched(job, strategy(job.deal.position().turn()), self.now)
            self.commit()
        return job

    @property
    def mover(self):
        return next((guest for guest in self.guests if guest.prompt), None)

    def play(self, until=lambda: False, pick=0):
        """Everybody answers every prompt."""
        while not until() and (guest := self.mover):
            guest.move(pick)
