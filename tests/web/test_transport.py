"""No peer can make the gateway hold a connection for ever, or buffer more than its limits."""

from contextlib import asynccontextmanager, suppress

import pytest
import trio
from starlette.responses import Response
from trio.testing import lockstep_stream_pair, memory_stream_pair
from wsproto import events
from wsproto.extensions import PerMessageDeflate

from benchmarks.visitor import ConnectionClosed, ConnectionRejected, Socket
from nlk_client.web.http_connection import (
    KEEP_ALIVE_SECONDS,
    MAX_HEAD_BYTES,
    REQUEST_SECONDS,
    HttpConnection,
)
from nlk_client.web.messages import MAX_BYTES
from nlk_client.web.websocket import SEND_SECONDS, Closed

GET = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"
POST = b"POST / HTTP/1.1\r\nHost: a\r\n"
UPGRADE = b"GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
HTTP_2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
HTTP_2_PING = b"\x00\x00\x08\x06\x00\x00\x00\x00\x00" + bytes(8)
AN_HOUR = 3600


async def app(scope, receive, send):
    if scope["path"] == "/bug":
        raise KeyError
    await Response(b"hello" + (await receive())["body"])(scope, receive, send)


async def echo(_request, socket):
    await socket.accept()
    with suppress(Closed):
        while True:
            await socket.send(await socket.receive())


@asynccontextmanager
async def connected(on_socket=echo, streams=memory_stream_pair):
    """Yields the peer's end. The block is left only once the gateway has closed its own."""
    ours, theirs = streams()

    async def serve():
        async with ours:
            await HttpConnection(ours, ("192.0.2.1", 1), app, on_socket).serve()

    with trio.fail_after(AN_HOUR):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(serve)
            yield theirs


@asynccontextmanager
async def socket_open(**options):
    async with connected(**options) as stream:
        socket = Socket(stream)
        await socket.open("a", "/", {})
        yield socket
        await stream.aclose()


async def answer_to(request):
    async with connected() as stream:
        await stream.send_all(request)
        return b"".join([data async for data in stream])


async def seconds_until_dropped(stream, repeated, pause=1):
    with suppress(trio.BrokenResourceError):
        while True:
            await stream.send_all(repeated)
            await trio.sleep(pause)
    return trio.current_time()


@pytest.mark.parametrize(
    ("opening", "repeated"),
    [
        (b"GET / HTTP/1.1\r\n", b"X: y\r\n"),
        (POST + b"Content-Length: 4000\r\n\r\n", b"x"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\nx\r\n"),
        (HTTP_2_PREFACE, HTTP_2_PING),
    ],
    ids=["headers", "body", "chunks", "http 2"],
)
async def test_a_request_that_never_ends_is_dropped(opening, repeated, autojump_clock):
    async with connected() as stream:
        await stream.send_all(opening)
        assert await seconds_until_dropped(stream, repeated) <= REQUEST_SECONDS + 1


async def test_a_silent_peer_is_dropped(autojump_clock):
    assert await answer_to(b"") == b""
    assert trio.current_time() == REQUEST_SECONDS


async def test_asking_now_and_then_does_not_hold_a_connection(autojump_clock):
    async with connected() as stream:
        seconds = await seconds_until_dropped(stream, GET, pause=5)
        assert KEEP_ALIVE_SECONDS < seconds <= KEEP_ALIVE_SECONDS + REQUEST_SECONDS


async def test_a_peer_that_reads_no_response_is_dropped(autojump_clock):
    async with connected(streams=lockstep_stream_pair) as stream:
        assert await seconds_until_dropped(stream, GET) == SEND_SECONDS


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"\x16\x03\x01 nonsense\r\n\r\n", 400),
        (HTTP_2_PREFACE, 505),
        (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 2 * MAX_HEAD_BYTES, 431),
        (POST + b"Content-Length: 999999999\r\n\r\n" + bytes(MAX_BYTES + 1), 413),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n" + b"1\r\nx\r\n" * (MAX_BYTES + 1), 413),
        (UPGRADE + b"Host: a\r\n\r\n", 400),
        (UPGRADE + b"Host: \xff\r\n\r\n", 400),
        (b"HEAD / HTTP/1.1\r\nHost: a\r\nContent-Length: x\r\n\r\n", 400),
        (b"GET /bug HTTP/1.1\r\nHost: a\r\n\r\n", 500),
    ],
    ids=["nonsense", "http 2", "headers", "body", "chunks", "no key", "host", "head", "our bug"],
)
async def test_a_request_that_cannot_be_served_is_told_why(request_, status, autojump_clock):
    assert (await answer_to(request_)).startswith(b"HTTP/1.1 %d" % status)


async def test_requests_share_a_connection_and_an_offer_of_http_2_is_ignored(autojump_clock):
    head = b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"
    offer = b"GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n"
    post = POST + b"Content-Length: 4\r\n\r\n you"
    responses = (await answer_to(head + offer + post)).split(b"HTTP/1.1 200 OK")[1:]
    bodies = [response.partition(b"\r\n\r\n")[2] for response in responses]
    assert bodies == [b"", b"hello", b"hello you"]


async def test_a_socket_that_is_not_accepted_is_refused(autojump_clock):
    async def refuse(_request, _socket):
        pass

    async with connected(refuse) as stream:
        with pytest.raises(ConnectionRejected):
            await Socket(stream).open("a", "/", {})


async def test_compression_is_not_agreed_to_and_a_compressed_message_is_refused(autojump_clock):
    async with connected() as stream:
        socket = Socket(stream)
        await socket.send(events.Request("a", "/", extensions=[PerMessageDeflate()]))
        assert (await socket.next_event()).extensions == []
        deflated_hello = b"\xc1\x87" + bytes(4) + b"\xf2\x48\xcd\xc9\xc9\x07\x00"
        await stream.send_all(deflated_hello)
        with pytest.raises(ConnectionClosed):
            await socket.get_message()


async def test_a_message_may_come_in_pieces_with_a_ping_between_them(autojump_clock):
    half = "я" * (MAX_BYTES // 4)
    async with socket_open() as socket:
        await socket.send(events.TextMessage(half, message_finished=False))
        await socket.send(events.Ping(b"there?"))
        await socket.send(events.TextMessage(half))
        assert await socket.next_event() == events.Pong(b"there?")
        assert await socket.get_message() == 2 * half


@pytest.mark.parametrize(
    "frames",
    [
        [events.TextMessage("я" * (MAX_BYTES // 2) + "x")],
        [events.TextMessage("x" * 1000, message_finished=False)] * 5,
        [events.TextMessage("", message_finished=False)] * 1000,
        [events.Ping()] * 1000,
        [events.Pong()] * 1000,
    ],
    ids=["long", "pieces", "empty pieces", "pings", "pongs"],
)
async def test_frames_past_a_limit_close_the_socket(frames, autojump_clock):
    async with socket_open() as socket:
        await socket.stream.send_all(b"".join(map(socket.frames.send, frames)))
        with pytest.raises(ConnectionClosed):
            await socket.get_message()


async def test_a_huge_frame_is_refused_before_the_rest_of_it_comes(autojump_clock):
    async with socket_open() as socket:
        header = b"\x81\xff" + (2**40).to_bytes(8) + bytes(4)
        await socket.stream.send_all(header + b"x" * (MAX_BYTES + 1))
        with pytest.raises(ConnectionClosed):
            await socket.get_message()


async def test_a_page_that_talks_and_never_reads_is_dropped(autojump_clock):
    async def send_while_listening(_request, socket):
        await socket.accept()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(socket.send, "view")
            with suppress(Closed):
                while True:
                    await socket.receive()
            nursery.cancel_scope.cancel()

    async with socket_open(on_socket=send_while_listening, streams=lockstep_stream_pair) as socket:
        alive = socket.frames.send(events.TextMessage("alive"))
        seconds = await seconds_until_dropped(socket.stream, alive)
        assert SEND_SECONDS < seconds < SEND_SECONDS + 5
