"""`/health`, which tells a monitor whether the gateway can reach its host."""

import httpx
import pytest
import trio
from trio.testing import memory_stream_pair

from nlk_client.errors import Unreachable
from nlk_client.web.health import FRESH_SECONDS, PING_SECONDS, HostCheck
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Limits, Settings
from tests.support.processes import TIMEOUT


class Peer:
    """It says these bytes on each connection, and then nothing. With None, it is down."""

    def __init__(self, says):
        self.says = says
        self.connections = []

    async def open(self):
        if self.says is None:
            raise Unreachable("down")
        near, far = memory_stream_pair()
        await far.send_all(self.says)
        self.connections.append(far)
        return near


def test_a_monitor_learns_that_the_host_has_gone_and_nothing_else(nlk):
    host = nlk.host("--password", "szia")
    web = nlk.start("web", host.address, "--bind", "127.0.0.1", "--web-port", 0)
    url = web.read_until(r"open:\n +(\S+)")[1] + "health"
    with httpx.Client(trust_env=False, timeout=TIMEOUT) as monitor:
        while (answer := monitor.get(url)).status_code != 200:
            pass  # On a busy machine, a ping can take too long.
        assert (answer.text, answer.headers["cache-control"]) == ("ok\n", "no-store")
        host.kill()
        while (answer := monitor.get(url)).status_code == 200:
            pass
        assert (answer.status_code, answer.text) == (503, "The host does not answer.\n")


@pytest.mark.parametrize("says", [None, b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
async def test_a_host_that_is_down_hung_or_something_else_fails_in_time(says, autojump_clock):
    assert not await HostCheck(Peer(says)).host_answers()
    assert trio.current_time() <= PING_SECONDS


@pytest.mark.parametrize(("room", "answers"), [(1, False), (2, True)])
async def test_a_host_with_no_room_for_a_visitor_fails(room, answers, mock_clock):
    async with open_host(Settings(limits=Limits(connections=room))) as host:
        with host.connect():
            assert await HostCheck(InProcess(host)).host_answers() == answers


async def test_a_flood_of_questions_costs_one_ping(autojump_clock):
    host = Peer(b"")
    check = HostCheck(host)
    async with trio.open_nursery() as nursery:
        for _ in range(100):
            nursery.start_soon(check.host_answers)
    assert (len(host.connections), trio.current_time()) == (1, PING_SECONDS)
    await trio.sleep(2 * FRESH_SECONDS)
    await check.host_answers()
    assert len(host.connections) == 2
