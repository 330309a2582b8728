import codecs
import json
from pathlib import Path

import pytest

from nlk_client.saved_games import read_folder, save, state_of
from nlk_net.game import Replay, Rules
from nlk_net.game.record import BadRecord, decode, encode
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.records import played
from tests.support.script import person

FORMAT_ONE = (Path(__file__).parents[1] / "data/game-1.jsonl").read_bytes()
LINES = FORMAT_ONE.decode().splitlines()


def edited(line, text):
    return "\n".join([*LINES[: line - 1], *text, *LINES[line:]]).encode()


def line_of(kind):
    return next(n for n, line in enumerate(LINES, 1) if f'"type":"{kind}"' in line)


def test_a_record_of_format_one_opens_whole():
    record = decode(FORMAT_ONE)
    header = record.header
    assert (
        encode(record.events, header.ended_at, header.table, header.rules, header.seat)
        == FORMAT_ONE
    )
    assert state_of(record).names[header.seat] == "Győző"
    assert len(Replay.from_record(FORMAT_ONE).moves) > 80


@pytest.mark.parametrize("players", [4, 6, 9])
@pytest.mark.parametrize(
    "rules", [Rules(), Rules(take="all", direction="anticlockwise", giving="may", ace_wraps=True)]
)
def test_real_games_are_saved_read_and_verified(players, rules):
    data = played(players=players, rules=rules, level="easy", seed=None)
    assert Replay.from_record(data).events == decode(data).events


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + FORMAT_ONE,
        FORMAT_ONE.replace(b"\n", b"\r\n"),
        FORMAT_ONE.replace(b"\n", b"\r"),
        b"\n \n" + FORMAT_ONE.replace(b"\n", b" \n\n"),
        FORMAT_ONE.rstrip(),
        FORMAT_ONE.decode().encode("utf-16"),
        "\n".join(json.dumps(json.loads(line), sort_keys=True) for line in LINES).encode(),
    ],
    ids=["bom", "crlf", "cr", "blank lines", "no last newline", "utf-16", "reformatted"],
)
def test_a_record_that_went_through_an_editor_reads_the_same(data):
    record, original = decode(data), decode(FORMAT_ONE)
    assert (record.header, record.events) == (original.header, original.events)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "line 1: the file is empty"),
        (edited(1, []), "line 1: this is not the header"),
        (edited(1, ['{"format": "nlk-game", "version": 2}']), "line 1: a newer nlk"),
        (edited(2, []), "line 2: this cannot follow"),
        (edited(9, [LINES[8][:20]]), "line 9: this is no event"),
        (b"\n\n" + edited(9, ["[" * 5000]), "line 11: this is no event"),
        (edited(9, ['{"type": "out", "seat": 7}']), "line 9: this cannot follow"),
        (edited(len(LINES), []), f"line {len(LINES) - 1}: the record stops"),
        (FORMAT_ONE * 2, f"line {len(LINES) + 1}: this is no event"),
        (FORMAT_ONE.decode().encode("cp1250"), "line 2: this is not UTF-8"),
    ],
    ids=range(10),
)
def test_a_damaged_record_is_refused_with_its_line(data, complaint):
    with pytest.raises(BadRecord, match=complaint):
        state_of(decode(data))


@pytest.mark.parametrize(
    ("kind", "change", "complaint"),
    [
        ("ended", {"secret": "another"}, "secret does not match"),
        ("ended", {"reason": "stalemate"}, "rules do not allow"),
        ("dealt", {"cuts": ["x", "", "", ""]}, "shuffle gives other cards"),
        ("led", {"to": 0}, "rules do not allow"),
    ],
)
def test_verify_names_the_line_that_was_tampered_with(kind, change, complaint):
    line = line_of(kind)
    event = json.loads(LINES[line - 1])
    if "to" in change:
        change = {"to": (event["to"] + 1) % 4}
    with pytest.raises(BadRecord, match=f"line {line}: .*{complaint}"):
        Replay.from_record(edited(line, [json.dumps(event | change)]))


def test_verify_notices_an_illegal_move_under_other_rules():
    header = json.loads(LINES[0])
    header["rules"]["direction"] = "clockwise"
    with pytest.raises(BadRecord, match="rules do not allow"):
        Replay.from_record(edited(1, [json.dumps(header)]))


def test_games_saved_in_the_same_instant_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr("time.time_ns", lambda: 10**18)
    paths = [save(tmp_path, decode(FORMAT_ONE).events, "main", {}, 0) for _ in range(3)]
    assert sorted(tmp_path.iterdir()) == paths
    assert [saved.path for saved in read_folder(tmp_path)[0]] == paths[-1:]  # it is one game
    assert len(set(paths)) == 3


async def test_a_game_that_cannot_be_saved_is_still_played(tmp_path):
    (tmp_path / "file").touch()
    async with open_host(Settings(players=4, bots=3, seed="records")) as host:
        async with person(host, records=tmp_path / "file/games") as ann:
            assert "could not be saved" in await ann.enter_until("Game over")
