import tracemalloc
from contextlib import nullcontext

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlk_net.game.events import Out
from nlk_net.protocol.decoding import decode_plain_move, decode_reply, decode_request
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.replies import Events
from nlk_net.protocol.requests import Chat, Hello, Join, Move, Ping, Ready, RemoveBot

UNDEFINED = msgpack.ExtType(0, b"\0")


def refusal(body):
    with pytest.raises(Refusal) as caught:
        decode_request(body if isinstance(body, bytes) else msgpack.packb(body))
    return caught.value


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ({"type": "move", "turn": 3.0, "move": b"draw"}, Move(3, "draw")),
        ({b"type": b"hello", b"protocol": 1, b"name": "Маша".encode()}, Hello(1, "Маша")),
        ({"type": "hello", "protocol": 1, "name": "", "token": "", "bot": None}, Hello(1, "")),
        ({"type": "join", "table": "", "players": 0, "rules": [], "watch": UNDEFINED}, Join()),
        ({"type": "join", "players": 0.0, "rules": {"take": b"all"}}, Join(rules={"take": "all"})),
        ({"type": "join", "rules": {"a": None, "b": UNDEFINED, "c": ""}}, Join(rules={})),
        ({"type": "ready", "cut": UNDEFINED}, Ready()),
        ({"type": "remove_bot", "seat": 0}, RemoveBot(0)),
        ({"type": "ping", "new": {1: [b"\xff", msgpack.Timestamp(1)]}, 5: 6}, Ping()),
    ],
)
def test_the_host_reads_what_any_msgpack_library_sends(sent, read):
    assert decode_request(msgpack.packb(sent)) == read


@pytest.mark.parametrize(
    ("sent", "named"),
    [
        ({}, "type"),
        ({"type": 7}, "type"),
        ({"type": "dance"}, "dance"),
        ({"type": "move", "move": "draw"}, "turn"),
        ({"type": "move", "turn": 1.5, "move": "draw"}, "turn"),
        ({"type": "move", "turn": True, "move": "draw"}, "turn"),
        ({"type": "move", "turn": 1, "move": b"\xff"}, "move"),
        ({"type": "move", "turn": msgpack.Timestamp(1), "move": "draw"}, "turn"),
        ({"type": "join", "players": 3}, "players"),
        ({"type": "join", "players": False}, "players"),
        ({"type": "join", "table": msgpack.ExtType(5, b"x")}, "table"),
        ({"type": "ready", "cut": "a:b"}, "cut"),
        ({"type": "ready", "cut": "abc\n"}, "cut"),
        ({"type": "ready", "cut": "a" * 65}, "cut"),
        ({"type": "chat", "text": "a" * 501}, "text"),
    ],
)
def test_a_bad_message_names_the_field(sent, named):
    error = refusal(sent)
    assert error.code == "bad_message"
    assert named in error.message


@pytest.mark.parametrize(
    "body",
    [b"", b"\xc1", b"\x01", b"\x91\x01", b"\x80\x80", b"\x81\xa1\xff\x01", b"\x81\x90\x01"]
    + [b"\x81\xa1a" + b"\x91" * depth + b"\x01" for depth in (32, 5000)],
    ids=lambda body: body[:6].hex(),
)
def test_what_is_no_map_is_a_bad_frame(body):
    assert refusal(body).code == "bad_frame"


def test_a_short_frame_cannot_claim_huge_arrays():
    tracemalloc.start()
    assert refusal(b"\xdc\x0f\xff" * 1365).code == "bad_frame"
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_client_ignores_unknown_messages_events_and_fields():
    assert decode_reply(msgpack.packb({"type": "weather"})) is None
    events = [{"type": "sneezed"}, {"type": "out", "seat": 0, "mood": "glad"}]
    sent = {"type": "events", "events": events, "waiting": 0, "replay": None, "more": 1}
    assert decode_reply(msgpack.packb(sent)) == Events((Out(0),), waiting=0)


@given(st.lists(st.integers(1, 9000), min_size=1))
def test_frames_are_found_however_the_stream_is_split(sizes):
    sent = [Ping(), Chat("x" * 500), Hello(1, "y" * 5000), Ping()]
    stream, reader, read = b"".join(map(frame, sent)), FrameReader(16384), []
    for size in [*sizes, len(stream)]:
        read += map(decode_request, reader.feed(stream[:size]))
        stream = stream[size:]
    assert read == sent


def test_a_frame_over_the_limit_is_refused_from_its_header():
    assert list(FrameReader(100).feed((100).to_bytes(4, "big"))) == []
    with pytest.raises(Refusal, match="at most 100"):
        list(FrameReader(100).feed((101).to_bytes(4, "big")))


def verdict(decode, body):
    try:
        return decode(body)
    except Refusal as refusal:
        return refusal.code, refusal.message


def test_the_short_way_of_reading_a_move_agrees_with_the_long_one():
    plain = msgpack.packb({"turn": 300, "type": "move", "move": "beat 7H"})
    assert decode_plain_move(plain) == decode_request(plain)
    for place in range(len(plain)):
        for byte in range(256):
            body = plain[:place] + bytes([byte]) + plain[place + 1 :]
            assert decode_plain_move(body) in (None, verdict(decode_request, body))


def test_only_a_whole_frame_with_nothing_before_or_after_is_lone():
    data, reader = frame(Ping()), FrameReader(100)
    assert [reader.lone(some) for some in (data, data[:-1], data * 2, b"\0")] == [
        data[4:],
        *[b""] * 3,
    ]
    assert not FrameReader(3).lone(data)
    assert not [*reader.feed(b"\0"), *reader.lone(data)]


@pytest.mark.parametrize("levels", [32, 33])
@pytest.mark.parametrize("empty", [[], {}])
def test_nesting_is_limited_in_fields_that_nobody_reads(levels, empty):
    value = empty
    for _ in range(levels - 2):
        value = [value]
    body = msgpack.packb({"type": "ping", "padding": value})
    with pytest.raises(Refusal, match="32 levels") if levels > 32 else nullcontext():
        assert decode_request(body) == decode_request(msgpack.packb({"type": "ping"}))
