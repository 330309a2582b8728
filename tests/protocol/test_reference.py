"""protocol.md says what the code does."""

import json
import re

import msgspec
import pytest

from nlk_net.game import View
from nlk_net.game.rules import OPTIONS
from nlk_net.protocol.decoding import EVENT_TYPES, REPLY_TYPES, REQUEST_TYPES
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import (
    DeviceInfo,
    GameResult,
    Kicked,
    LadderGame,
    PresentView,
    SeatInfo,
    Standing,
    TableInfo,
    TableSummary,
)
from nlk_net.protocol.requests import Move
from tests.support.processes import ROOT, code_block
from tests.support.rig import Rig

TEXT = (ROOT / "protocol.md").read_text("utf-8")


def rows(heading):
    """The first table under a heading, as lists of cells."""
    table = re.search(r"(^\|.*\n)+", TEXT.split(f"# {heading}\n")[1], re.M)[0]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()[2:]]


def words(cell):
    return re.findall(r"`(.+?)`", cell)


def fields(cls):
    # The game leaves these to the host, which always sends them.
    always = ("secret", "next_commitment")
    return [
        field.name + ("" if field.required or field.name in always else "?")
        for field in msgspec.structs.fields(cls)
    ]


@pytest.mark.parametrize(
    ("heading", "types"),
    [("Client to host", REQUEST_TYPES), ("Host to client", REPLY_TYPES), ("Events", EVENT_TYPES)],
)
def test_every_message_is_listed_with_its_fields(heading, types):
    listed = {words(row[0])[0]: words(row[1]) for row in rows(heading)}
    assert listed == {name: fields(cls) for name, cls in types.items()}


@pytest.mark.parametrize(
    ("heading", "cls"),
    [
        ("`table`", TableInfo),
        ("`players` entries", SeatInfo),
        ("`kicked` entries", Kicked),
        ("`view`", View),
        ("The present view", PresentView),
        ("`tables` entries", TableSummary),
        ("Entries of standings", Standing),
        ("`latest` entries", LadderGame),
        ("`results` entries", GameResult),
        ("`devices` entries", DeviceInfo),
    ],
)
def test_every_nested_field_is_listed(heading, cls):
    assert [words(row[0])[0] for row in rows(heading)] == fields(cls)


def test_every_error_is_listed_with_whether_it_closes():
    listed = {words(row[0])[0]: row[2] == "closed" for row in rows("Errors")}
    assert listed == {code: code in FATAL for code in Code}


def test_every_house_rule_is_listed():
    listed = {words(a)[0]: tuple(map(json.loads, words(b))) for a, b in rows("House rules")}
    assert listed == OPTIONS


def test_the_frame_in_hex_is_real():
    shown = "".join(line[:32] for line in code_block("protocol.md", "hex").splitlines())
    assert bytes.fromhex(shown) == frame(Move(7, "draw"))


def test_the_exchange_is_real():
    anna, traffic = Rig(players=4, bots=3, seed="docs").connect(), []

    def say(kind, **fields):
        traffic.append(f"> {json.dumps({'type': kind, **fields})}")
        traffic.extend(f"< {json.dumps(reply)}" for reply in anna.say(kind, **fields))

    say("hello", protocol=1, name="Anna")
    say("join")
    say("ready", cut="k3Qx")
    say("move", turn=anna.prompt["turn"], move="draw")
    say("chat", text="Back in a moment")
    anna.drop()
    token, anna = anna.token, anna.rig.connect()
    say("hello", protocol=1, name="Anna", token=token)
    say("get_view")
    while prompt := anna.prompt:
        say("move", turn=prompt["turn"], move=prompt["legal"][0])

    real, skipping = iter(traffic), False
    for line in re.sub(r"\n +", " ", code_block("protocol.md", "exchange")).splitlines():
        if line.startswith(("<", ">")):
            pattern = ".*".join(map(re.escape, line.split("…")))
            candidates = real if skipping else [next(real)]
            assert any(re.fullmatch(pattern, message) for message in candidates), line
            skipping = False
        skipping |= line == "…"
    assert list(real) == []
