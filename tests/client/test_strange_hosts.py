"""Peers that are no NLK host, or a newer or stranger one."""

import pytest
import trio
from trio.testing import memory_stream_pair

from nlk_client import ClientError, connect
from nlk_client.connection.fetching import fetch_pages
from nlk_client.errors import ungrouped
from nlk_net.protocol.replies import Tables
from nlk_net.protocol.requests import ListTables
from tests.support.rig import Rig, frame
from tests.support.script import person


class Canned:
    """Sends these bytes one at a time."""

    def __init__(self, nursery, data, *, hang_up=False):
        self.nursery, self.data, self.hang_up = nursery, data, hang_up

    async def open(self):
        ours, theirs = memory_stream_pair()
        self.nursery.start_soon(self.serve, theirs)
        return ours

    async def serve(self, stream):
        for byte in self.data:
            await stream.send_all(bytes([byte]))
        if self.hang_up:
            await stream.send_eof()


@pytest.mark.parametrize(
    ("data", "hang_up"),
    [(b"HTTP", False), (b"", False), (b"", True), (b"\0\0\0\1\1", False)],
    ids=["web server", "silent", "hangs up", "no map"],
)
async def test_a_peer_that_is_no_host_is_named_as_such(data, hang_up, nursery, autojump_clock):
    with pytest.raises(ClientError, match="not an NLK host"):
        async with connect(Canned(nursery, data, hang_up=hang_up), name="Ann"):
            pass


async def test_news_from_a_later_version_and_hostile_text_do_no_harm(nursery, autojump_clock):
    welcome, table = Rig(bots=1).join("Ann").heard
    table["rules"] |= {"jokers": 2, "take": "half"}
    table["players"][0]["name"] = "\x1b[2J\nEvil"
    error = {"type": "error", "code": "new_code", "message": "Mind \x07the step."}
    messages = [welcome, {"type": "weather", "padding": "x" * 5000}, table, error]
    async with person(Canned(nursery, b"".join(map(frame, messages)))) as ann:
        await trio.sleep(1)
        assert "?[2J?Evil" in ann.text
        assert ann.shown[-1] == "Mind ?the step."
        assert not ann.done


class Quick(Canned):
    async def serve(self, stream):
        await stream.send_all(self.data)


def events(*told):
    return {"type": "events", "events": told}


@pytest.mark.parametrize("fault", range(6))
async def test_an_absurd_message_ends_in_one_line(fault, nursery, autojump_clock):
    ann = Rig(players=4, bots=3).join("Ann", ready=True)
    *before, deal = ann.heard[: ann.heard.index(ann.all("events")[0]) + 1]
    (dealt,), table, long = deal["events"], ann.table, "x" * 100_000
    last = [
        table | {"size": 2**31 - 1},
        table | {"queue": ["x" * 100]},
        table | {"rules": {long: True}},
        {"type": "chat", "name": "Bob", "text": long},
        events(dealt | {"names": [long[:999]] * 4}),
        events(dealt, {"type": "led", "seat": 0, "to": 1, "card": dealt["cards"][0]}),
    ][fault]
    with pytest.raises(ClientError, match="The host broke the protocol") as caught, ungrouped():
        async with person(Quick(nursery, b"".join(map(frame, [*before, last])))):
            await trio.sleep(5)
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize("total", [2**31 - 1, 5000])
async def test_an_endless_list_is_given_up(total, nursery):
    page = Rig().connect().say("list_tables")[0] | {"total": total}
    with pytest.raises(ClientError, match="no end"):
        await fetch_pages(Quick(nursery, frame(page) * 2000), ListTables, Tables, None)
