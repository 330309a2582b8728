"""The screen of whoever runs a shared host: their link, and requests to sign in."""

from dataclasses import replace

import pyperclip
import trio

from nlk_client.connection.client import connect, open_client
from nlk_client.connection.sign_in import Claim, Credentials, SignIn
from nlk_client.connection.token_store import Ticket
from nlk_client.errors import AwaitingOperator
from nlk_client.model.banners import BANNER_KEY
from nlk_client.session.config import Reach
from nlk_net.protocol.requests import Join, Ready
from nlk_net.sharing import OPERATOR
from nlk_server.host import InProcess
from tests.screen.test_pilot import under_asyncio
from tests.support.screen import on_screen

KEY = "7" * 32
OPENING = Reach(key=KEY, commands=(), tunnel="opening")


def as_operator(_nursery, host):
    return InProcess(host, OPERATOR)


async def ask_for_bobs_account(host):
    def bob(secret, claim):
        credentials = Credentials(Ticket(), secret)
        return SignIn(InProcess(host), "Bob", False, None, lambda _: credentials, None, claim=claim)

    async with open_client(bob(b"old", Claim()), Join("den"), 0):
        pass
    while host.lobby.roster.by_name.get("Bob").link:
        await trio.sleep(0.001)
    try:
        await bob(b"new", Claim(ask_operator=True)).perform()
    except AwaitingOperator:
        return


@under_asyncio
async def test_only_its_number_approves_a_request_and_no_key_of_the_game():
    async with on_screen(endpoint=as_operator, reach=OPENING) as olga:
        olga.nursery.start_soon(ask_for_bobs_account, olga.host)
        await olga.see("Somebody asks to sign in as Bob")
        requests = olga.host.lobby.sign_in_requests
        (request,) = requests.waiting()
        assert str(request.number) in olga.text
        await olga.press(BANNER_KEY)
        await olga.see("Requests to sign in")
        for key in ("y", "a", "1", "space", BANNER_KEY):
            await olga.press(key, "enter", "backspace")
        await olga.see("No request has that number.")
        assert requests.waiting() == [request]
        await olga.press(*str(request.number), "enter")
        await olga.until(lambda: not requests.waiting())
        assert olga.host.lobby.accounts.key_for(request.device.id) == request.account
        await olga.until(lambda: "Somebody asks" not in olga.text)


@under_asyncio
async def test_the_link_is_shown_whole_once_it_is_ready_and_enter_copies_it(monkeypatch):
    copied = []
    monkeypatch.setattr(pyperclip, "copy", copied.append)
    page = "https://threaded-fathers-explore-supplier.trycloudflare.com/"

    async def open_tunnel():
        olga.model.session.set_reach(replace(OPENING, page=page, tunnel="open"))

    async with on_screen(endpoint=as_operator, reach=OPENING) as olga:
        await olga.see("A link for your friends is being opened.")
        olga.nursery.start_soon(open_tunnel)
        await olga.see("Copy the link")
        assert f"{page}#{KEY}" in "".join(olga.text.split())
        await olga.press("enter")
        await olga.see("The link is copied.")
        assert copied == [f"{page}#{KEY}"]


@under_asyncio
async def test_a_game_that_loses_a_friend_with_the_tunnel_is_paused_and_the_new_link_is_offered():
    is_open = replace(OPENING, page="https://old.test/", tunnel="open")

    async def bob_plays_until_the_tunnel_dies():
        with trio.CancelScope() as tunnel:
            async with connect(InProcess(olga.host), name="Bob") as bob:
                await bob.send(Ready())
                while not olga.model.in_own_game:
                    await trio.sleep(0.001)
                olga.model.session.set_reach(replace(OPENING, tunnel="down"))
                tunnel.cancel()
                await trio.lowlevel.checkpoint()
        olga.model.session.set_reach(replace(is_open, page="https://new.test/"))

    settings = {"players": 4, "bots": 2}
    async with on_screen(settings, endpoint=as_operator, reach=is_open) as olga:
        await olga.see("Copy the link")
        await olga.press("escape")
        olga.nursery.start_soon(bob_plays_until_the_tunnel_dies)
        await olga.see("Bob")
        await olga.press("enter")
        await olga.see("The game is paused, since your friends need the new link.")
        await olga.press(BANNER_KEY)
        await olga.see("Copy the link")
        assert f"https://new.test/#{KEY}" in "".join(olga.text.split())
        await olga.press("escape")
        await olga.see("You have paused the table.")
