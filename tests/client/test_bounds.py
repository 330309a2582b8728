"""What a player asks for cannot pile up in their client, or in a searcher that others share."""

import io
import sys

import pytest
import segno
import trio

from nlk_client.line import console
from nlk_client.model import dialogs
from nlk_client.model.controls import Command
from nlk_client.session.searcher import ThreadSearcher
from nlk_client.text.qr_code import qr_image
from nlk_client.text.style import Style
from nlk_net.protocol.requests import Ping
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.script import person

AGAINST_BOTS = Settings(seed="lines", players=4, bots=3)


@pytest.fixture
def waiting(monkeypatch):
    """No search ever gets its turn. Returns the list of those that are waited for."""
    searches = []

    async def run(_searcher, function, *_arguments):
        searches.append(function)
        try:
            await trio.sleep_forever()
        finally:
            searches.remove(function)

    monkeypatch.setattr(ThreadSearcher, "run", run)
    return searches


async def test_a_hint_is_given_up_once_its_move_has_been_made(waiting):
    async with open_host(AGAINST_BOTS) as host, person(host) as ann:
        await ann.type("")
        for _ in range(3):
            ann.model.give_hint()
            await ann.type()
            assert len(waiting) == 1
            ann.model.play(ann.model.scene.suggested)
            await ann.type()
            assert waiting == []


async def test_a_review_closes_at_once_while_its_search_waits(waiting):
    async with open_host(AGAINST_BOTS) as host, person(host) as ann:
        await ann.enter_until("Game over.")
        await ann.type("review")
        assert len(waiting) == 1
        ann.model.board.perform(Command("back"))
        await ann.type()
        assert (waiting, ann.model.board) == ([], None)


async def test_requests_that_cannot_be_sent_do_not_pile_up():
    async with open_host(AGAINST_BOTS) as host, person(host) as ann:
        for _ in range(1002):  # The sender takes one, and 1,000 may wait.
            assert "stopped answering" not in ann.text
            ann.model.send(Ping())
        assert "stopped answering" in ann.text


async def test_a_players_qr_code_is_made_once_however_many_others_are_made(monkeypatch):
    async with open_host(AGAINST_BOTS) as host, person(host, web_address="http://a.test/") as ann:
        code = dialogs.invitation(ann.model)
        qr_image.cache_clear()
        monkeypatch.delattr(segno, "make_qr")
        assert dialogs.invitation(ann.model) == code


async def test_an_endless_line_of_input_is_cut(monkeypatch):
    typed = io.BytesIO(b"x" * 100_000 + b"\nquit\n")
    monkeypatch.setattr(sys, "stdin", None)
    monkeypatch.setattr(console, "_read_stdin", lambda: typed.read(4096))
    lines = console.StreamConsole(Style("utf-8"), interactive=False)
    assert [(await lines.read()).text for _ in range(2)] == ["x" * console.MAX_LINE, "quit"]
