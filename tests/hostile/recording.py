"""What the real host says to real clients, recorded afresh so that it has every new field."""

from dataclasses import dataclass, field
from functools import cache

import msgpack
import trio
from trio.testing import MockClock

from nlk_client import connect
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Rules
from nlk_net.game.events import Ended
from nlk_net.protocol import requests
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.limits import MAX_REPLY_BYTES
from nlk_net.protocol.replies import Events, Pong, Prompt
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.lobby import messages_of_a_shared_host
from tests.support.rig import Rig

TABLES = [
    {"players": 4},
    {"players": 6, "rules": Rules(giving="may", take="all", direction="clockwise")},
    {"players": 9, "rules": Rules(stack_gifts="many", ace_wraps=True)},
]
WAIT = {"type": "the host waits for a request"}
HANG_UP = {"type": "the host hangs up"}
_PROMPT_THAT_IS_CUT_OFF = 12


@dataclass
class Recording:
    """A player's and a watcher's messages, and the answers to requests that may come any time."""

    player: list = field(default_factory=list)
    watcher: list = field(default_factory=list)
    answers: dict = field(default_factory=dict)  # by the type of the request


class Tap(trio.abc.Stream):
    """An endpoint, and its latest connection, that notes what the host sends."""

    def __init__(self, host, messages):
        self.host, self.messages = host, messages

    async def open(self):
        self.stream = await InProcess(self.host).open()
        self.frames = FrameReader(MAX_REPLY_BYTES)
        return self

    async def send_all(self, data):
        if self.messages[-1:] != [WAIT]:
            self.messages.append(WAIT)
        await self.stream.send_all(data)

    async def receive_some(self, max_bytes=None):
        data = await self.stream.receive_some(max_bytes)
        self.messages += map(msgpack.unpackb, self.frames.feed(data))
        return data

    async def wait_send_all_might_not_block(self):
        await self.stream.wait_send_all_might_not_block()

    async def aclose(self):
        await self.stream.aclose()

    async def cut(self):
        self.messages.append(HANG_UP)
        await self.stream.aclose()


@cache
def recording(number):
    """Return the recording of one game at one of `TABLES`."""
    made = Recording()
    trio.run(_record_game, TABLES[number], made, clock=MockClock(autojump_threshold=0.2))
    after_chat = [message["type"] for message in made.player].index("chat") + 1
    made.player[after_chat:after_chat] = messages_of_a_shared_host()
    made.answers = record_answers(TABLES[number])
    return made


async def _record_game(table, made):
    settings = Settings(seed="hostile", bots=table["players"] - 1, turn_seconds=60, **table)
    async with open_host(settings) as host, trio.open_nursery() as nursery:
        tap = Tap(host, made.player)
        secret = bytes(32)
        async with connect(tap, name="Ann", account_secret=secret, reconnect_seconds=60) as ann:
            await ann.send(
                requests.Chat("Good evening."),
                requests.Kick("Nobody"),
                requests.ListDevices(),
                requests.GetDeviceCode(),
                requests.ListGames(),
                requests.GetProgress(),
                requests.Lock(True),
                requests.Configure(match=1),
                requests.Pause(),
                requests.Unpause(),
                requests.Ready(),
            )
            prompts = 0
            while not _ends_game(reply := await ann.receive()):
                if not isinstance(reply, Prompt):
                    continue
                prompts += 1
                if prompts == _PROMPT_THAT_IS_CUT_OFF:
                    await nursery.start(_watch, Tap(host, made.watcher))
                    await ann.send(requests.GetView(), requests.Pause(), requests.Unpause())
                    await ann.send(requests.Ping())
                    while not isinstance(await ann.receive(), Pong):
                        pass
                    await tap.cut()
                else:
                    await ann.send(
                        requests.Move(reply.turn, yardstick(reply.legal, reply.view.trump))
                    )
            # A return after the game brings its result, and the whole of it again.
            await tap.cut()
            while not _ends_game(await ann.receive()):
                pass


async def _watch(tap, task_status):
    async with connect(tap, name="Ann's friend", join=requests.Join(watch=True)) as friend:
        await friend.send(requests.Chat("Who is winning?"))
        task_status.started()
        while not _ends_game(await friend.receive()):
            pass


def _ends_game(reply):
    return isinstance(reply, Events) and isinstance(reply.events[-1], Ended)


def record_answers(table):
    rig = Rig(bots=table["players"] - 1, admin_token="token", **table)
    ann = rig.join("Ann", ready=True)
    rig.play()
    rig.join("Bob", table="den")
    asked = {
        "ping": {},
        "list_tables": {},
        "get_standings": {},
        "admin": {"token": "token", "action": "tables"},
    }
    return {kind: ann.say(kind, **fields) for kind, fields in asked.items()}
