"""Signing in with an account, and acting as the operator, at a `Rig`."""

import json

import msgspec

from nlk_client.connection.account import prove
from nlk_net.protocol.replies import Challenge, Games, GameSummary, StoredGame
from nlk_net.sharing import OPERATOR
from tests.support.games import finished
from tests.support.rig import Rig

DAY = 86400
SOLO = {"players": 4, "bots": 3, "admin_token": "operator"}


def challenged(rig, name):
    guest = rig.connect()
    (asked,) = guest.say("hello", protocol=1, name=name, account=True)
    return guest, Challenge(asked["host"], asked["nonce"])


def member(rig, name, secret=b"Ann's", fingerprint=""):
    guest, challenge = challenged(rig, name)
    guest.say("prove", **msgspec.structs.asdict(prove(secret, name, challenge, fingerprint)))
    return guest


def admin(rig, action, target=""):
    (reply,) = rig.connect().say("admin", token="operator", action=action, target=target)
    return reply.get("rows", reply.get("code"))


def device(rig, name, secret, *, source="loopback", password=None, key_of=None, **fields):
    """Sign in as a careful client does. `fields` go into its `prove`.

    A key belongs to a secret and a name, which `key_of` gives if it is not the one asked for.
    """
    guest = rig.hello(name, source, challenge=True)
    asked = guest.last("challenge")
    proof = prove(secret, key_of or name, Challenge(asked["host"], asked["nonce"]), "")
    guest.say("prove", **msgspec.structs.asdict(proof) | {"password": password, **fields})
    return guest


def outcome(guest):
    """Return the name under which a client was welcomed, or else why it was not."""
    if welcomes := guest.all("welcome"):
        return welcomes[-1]["name"]
    return guest.heard[-1].get("code", guest.heard[-1]["type"])


def messages_of_a_shared_host():
    """Return the messages that need a shared host, its operator, a new device or a store."""
    rig = Rig(shared=True)
    key = rig.lobby.entrance.key
    olga, cleo = rig.hello("Olga", OPERATOR), rig.hello("Cleo", password=key)
    device(rig, "Dora", b"old", password=key).drop()
    dora = device(rig, "Dora", b"new", password=key, ask_operator=True)
    rig.lobby.entrance.replace_key()
    replay = finished(1)
    summary = GameSummary(replay.setup.game, 60, replay.setup.names, ("person",) * 4, 0, 1, 7)
    stored = [Games((summary,), unclaimed=True), StoredGame({}, tuple(replay.events))]
    shared = [olga.last("sign_in_requests"), cleo.last("key_replaced"), dora.last("asked")]
    return shared + json.loads(msgspec.json.encode(stored))
