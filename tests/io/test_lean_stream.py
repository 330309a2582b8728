import socket

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from nlk_net.io.lean_stream import LeanStream

MORE_THAN_THE_BUFFERS_HOLD = bytes(range(256)) * 20_000


@pytest.fixture
async def ends():
    ours, theirs = (
        trio.SocketStream(trio.socket.from_stdlib_socket(end)) for end in socket.socketpair()
    )
    async with LeanStream(ours) as lean, LeanStream(theirs) as peer:
        yield lean, peer


async def test_a_long_write_waits_for_the_reader_and_arrives_whole(ends, nursery):
    lean, peer = ends

    async def write():
        await lean.send_all(MORE_THAN_THE_BUFFERS_HOLD)
        await lean.send_eof()

    nursery.start_soon(write)
    assert b"".join([data async for data in peer]) == MORE_THAN_THE_BUFFERS_HOLD


async def test_closing_ends_a_wait_and_all_later_use(ends):
    lean, _ = ends

    async def read():
        with pytest.raises(trio.ClosedResourceError):
            await lean.receive_some()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(read)
        await wait_all_tasks_blocked()
        await lean.aclose()
    await read()
    with pytest.raises(trio.ClosedResourceError):
        await lean.send_all(b"x")


async def test_writing_to_a_peer_that_has_gone_breaks_the_stream(ends):
    lean, peer = ends
    await peer.aclose()
    with pytest.raises(trio.BrokenResourceError):  # noqa: PT012
        while True:
            await lean.send_all(MORE_THAN_THE_BUFFERS_HOLD)
