import json
import logging
import re
from functools import cache

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator
from msgspec.structs import asdict

from nlk_cli.main import nlk
from nlk_client.connection.account import prove
from nlk_net.protocol.decoding import EVENT_TYPES, REPLY_TYPES, REQUEST_TYPES
from nlk_net.protocol.replies import Challenge
from nlk_net.protocol.tracing import Tracer
from tests.support.lobby import messages_of_a_shared_host
from tests.support.peer import peer, serving
from tests.support.rig import frame


@cache
def validator(part=None):
    schema = json.loads(CliRunner().invoke(nlk, ["schema"]).output)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator({**schema, "$ref": f"#/$defs/{part}"} if part else schema)


async def test_real_traffic_of_every_type_fits_the_schema(caplog):
    caplog.set_level(logging.INFO)
    async with serving(
        players=4, bots=2, turn_seconds=60, trace=True, admin_token="operator", gateway_key="k"
    ) as address:
        async with peer(address) as ann:
            await ann.say("forward", key="k", address="192.0.2.1")
            await ann.say("hello", protocol=1, name="Ann", account=True)
            asked = await ann.hear()
            await ann.say(
                "prove", **asdict(prove(b"s", "Ann", Challenge(asked["host"], asked["nonce"]), ""))
            )
            await ann.say("join", players=4, rules={"take": "all"})
            for kind in ("list_devices", "get_device_code", "remove_device"):
                await ann.say(kind, id="none")
            for kind in ("list_games", "get_game", "set_progress", "get_progress"):
                await ann.say(kind, game="none", text="{}")
            for kind in ("lock", "hints", "kick", "admit", "mute"):
                await ann.say(kind, name="Nobody")
            for kind in ("add_bot", "remove_bot", "add_bot", "unready", "back", "list_tables"):
                await ann.say(kind)
            await ann.say("configure", rules={"ace_wraps": True})
            await ann.say("chat", text="Szia")
            await ann.say("move", turn=0, move="draw")
            await ann.say("ping")
            await ann.play_game()
            for kind in ("get_view", "get_standings", "pause", "unpause", "start", "leave"):
                await ann.say(kind)
            await ann.until("left")
        async with peer(address) as bob, peer(address) as bob_again:
            await bob.say("hello", protocol=1, name="Bob")
            welcome = await bob.hear()
            await bob.say("join")
            await bob.say("chat", text="Szia")
            await bob.until("chat")
            await bob_again.say("hello", protocol=1, name="Bob", token=welcome["token"])
            await bob_again.until("recent_chat")
        async with peer(address) as operator:
            await operator.say("admin", token="operator", action="players")
            await operator.until("listing")
    traced = re.findall(r"#\d+ ([<>] .*)", caplog.text)
    traced += [f"< {json.dumps(message)}" for message in messages_of_a_shared_host()]
    seen = {">": set(), "<": set()}
    for line in traced:
        message = json.loads(line[2:])
        kinds = {part["type"] for part in [message, *message.get("events", [])]}
        shape = (*message, *sorted(kinds), *message.get("view", ()))
        if shape not in seen[line[0]]:  # the validator is slow
            validator("Request" if line[0] == ">" else "Reply").validate(message)
        seen[line[0]] |= {shape, *kinds}
    assert seen[">"] >= set(REQUEST_TYPES)
    assert seen["<"] >= {*REPLY_TYPES, *EVENT_TYPES}


@pytest.mark.parametrize(
    ("message", "valid"),
    [
        ({"type": "ready", "cut": "abc", "new_field": 1}, True),
        ({"type": "ready", "cut": "a c"}, False),
        ({"type": "move", "turn": "7", "move": "draw"}, False),
        ({"type": "join", "players": 3}, False),
        ({"type": "join", "rules": {"take": "some"}}, False),
        ({"type": "events", "events": [{"type": "drew", "seat": 0}]}, False),
        ({"turn": 7, "move": "draw"}, False),
    ],
)
def test_the_schema_tells_good_from_bad(message, valid):
    assert validator().is_valid(message) == valid


def test_a_trace_is_safe_whatever_a_peer_sends():
    lines = []
    tracer = Tracer(lines.append)
    tracer.from_client(frame({"a": [{b"Password": b"hush"}], "text": "\x1b\x9b\u202e"}))
    tracer.from_client(frame(["hush"]) + b"hush, no frame")
    tracer.from_client(b"hush")
    assert len(lines) == 3
    assert all(line.isprintable() and "hush" not in line for line in lines)
