"""Fuzz targets: each takes any bytes, and raises only on a bug.

Hypothesis runs them in the test suite. `python -m tests.fuzzing.run` runs them under atheris.
"""

from contextlib import suppress

import msgpack
import msgspec

from nlk_net.protocol.decoding import REQUEST_TYPES, decode_reply, decode_request
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Limits
from nlk_server.store.records import HostRecord, StoredState, restore
from nlk_server.table.solo_table import SoloTable
from tests.support.rig import Rig

ODD = [None, True, 0, -1, 2**63, 1.5, "", "x" * 99, "\x1b", b"\xff", [], {"a": 1}, [None]]
PLAUSIBLE = {
    "table": ["main", "a", "A", "b", "c"],
    "watch": [False, False, True],
    "players": [None, 4, 5, 9],
    "rules": [None, {"take": "all"}, {"next_dealer": "loser", "direction": "anticlockwise"}],
    "level": ["easy", "normal"],
    "seat": [None, 0, 3, 8],
    "any_size": [False, True],
    "cut": [None, "abc"],
    "text": ["hi", "👏"],
    "protocol": [1],
    "name": ["Ann", "A", "B", "D"],
    "turn": [1, 2],
    "move": ["draw"],
    "wait": [False, True],
    "match": [None, 1, 2],
    "seconds": [None, 2, 1800],
    "solo": [False, False, False, True],
    "warn": [False, True],
    "locked": [True, False],
    "muted": [True, False],
    "token": [None, "admin"],
    "action": ["players", "tables", "kick", "ban", "close", "release"],
    "target": ["A", "D", "main", "a"],
}
KINDS = [*REQUEST_TYPES, "join", "ready", "ready", "add_bot"]


def decoding(data):
    bodies = [data]
    reader = FrameReader(16384)
    with suppress(Refusal):
        for part in (data[:3], data[3:]):
            bodies += reader.feed(part)
    for body in bodies:
        with suppress(Refusal):
            decode_reply(body)
        with suppress(Refusal):
            decode_request(body)
    guest = Rig().join("Ann")
    for reply in guest.say_bytes(data[:16384]):
        check_wire_types(reply)


def requests(data):
    """The bytes are read as a script of who does what."""
    script = iter(data)

    def pick(choices):
        return choices[next(script, 0) % len(choices)]

    rig = Rig(
        players=4, bots=2, turn_seconds=20, admin_token="admin", limits=Limits(tables=3, watchers=2)
    )
    guests = [rig.join(name) for name in "ABC"] + [rig.hello(name) for name in "DEF"]
    for byte in script:
        number, action = byte % 6, byte // 6 % 10
        guest = guests[number]
        if guest.closed or action == 0:
            guests[number] = rig.resume(guest) if guest.all("welcome") else rig.hello("G")
        elif action == 1:
            guest.drop()
        elif action == 2:
            rig.wait(pick([1, 3, 20, 30, 120, 600, 6 * 3600]))
        elif action == 3:
            for _ in range(pick([1, 5, 200])):
                if mover := rig.mover:
                    assert not any(r["type"] == "error" for r in mover.move(pick([0, -1])))
        else:
            kind = pick(KINDS)
            names = REQUEST_TYPES[kind].__struct_fields__
            values = {name: pick(PLAUSIBLE.get(name, [None])) for name in names}
            if action == 4 and names:
                values[pick(names)] = pick(ODD)
            guest.say_bytes(msgpack.packb({"type": kind, **values}))
        for closed in [g for g in rig.guests if g.closed and g.player and g.player.link is g]:
            closed.drop()
        check_tables(rig.lobby)
    for guest in rig.guests:
        for reply in guest.heard:
            check_wire_types(reply)
    check_restorable(rig)


def tables_of(lobby):
    return list(lobby.tables.by_name.values())


def check_tables(lobby):
    placed = []
    for table in tables_of(lobby):
        seating = table.seating
        members = seating.members()
        placed += members
        assert all(player.table == table.name for player in members)
        assert len({seat.player.name for seat in seating.seats}) == len(seating.seats)
        assert len(seating.seats) <= seating.capacity
        assert all(player.link and player.at_door for player in seating.door)
        assert table.ownership.owner or not seating.door, "somebody waits for no owner"
        if isinstance(table, SoloTable):
            assert len(members) == 1
        elif table.deal and not table.unattended:
            assert lobby.deadline <= table.deadline < float("inf"), "the game could hang"
    assert len(set(placed)) == len(placed)


def check_restorable(rig):
    def reread(record):
        return msgspec.json.decode(msgspec.json.encode(record), type=type(record))

    tables = tables_of(rig.lobby)
    stored = StoredState(HostRecord(1e9, 0))
    for table in tables:
        record = stored.tables[table.name] = reread(table.to_record(0))
        if record.game:
            stored.moves[record.game.game] = rig.moves[record.game.game]
        for player in table.seating.members():
            stored.players[player.key] = reread(player.to_record(0))
    twin = Lobby(rig.lobby.settings)
    restore(twin, stored, rig.now, 0)
    for table in tables:
        if table.deal:
            deal = twin.tables.by_name[table.name].deal
            assert (deal.events, deal.stood_in) == (table.deal.events, table.deal.stood_in)


def check_wire_types(value):
    """What protocol.md promises of the host's side."""
    if isinstance(value, dict):
        assert all(type(key) is str for key in value)
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            check_wire_types(item)
    else:
        assert type(value) in (str, bool) or (type(value) is int and abs(value) < 2**31), value
