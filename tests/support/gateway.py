"""What several tests of the gateway need."""

import json
from contextlib import asynccontextmanager

import trio

from benchmarks.visitor import Visitor
from nlk_client.web import server
from nlk_client.web.serving import GatewayConfig
from nlk_client.web.site import Site
from nlk_net.io.listeners import listening
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings
from tests.support.processes import TIMEOUT

AT_ONCE = {"settings": {"pace": 0}}


@asynccontextmanager
async def serving(key="key", proxies=("127.0.0.1",), store=None, **settings):
    """Yields the host's lobby and the page's port."""
    settings = Settings(**{"seed": "web", "gateway_key": "key", **settings})
    site = Site(secret=b"secret", address="http://lan.test/", proxies=frozenset(proxies))
    with listening("127.0.0.1", 0) as listeners, trio.fail_after(TIMEOUT):
        async with open_host(settings, store=store) as host, trio.open_nursery() as nursery:
            nursery.start_soon(server.serve, listeners, None, site, InProcess(host), key)
            yield host.lobby, listeners[0].getsockname()[1]
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def sitting(port, name, address="", **entry):
    visitor = Visitor(port, address)
    assert await visitor.enter(name, **AT_ONCE | entry) is None
    async with visitor.page() as page:
        page.visitor = visitor
        yield page


def told(text):
    return lambda view: text in json.dumps(view, ensure_ascii=False)


def config_with_no_host():
    return GatewayConfig(
        host="127.0.0.1:1",  # Nobody enters, so it never connects.
        key=None,
        secret=b"secret",
        bind="127.0.0.1",
        port=0,
        url=None,
        proxies=frozenset(),
        tls_cert="",
        tls_key="",
    )


async def play_first_moves(page):
    """Make the first move on offer at each decision, until the game is over."""
    while page.moves:
        move = page.moves[0]
        await page.tap("move", move["move"], turn=move["turn"])
        await page.until(
            lambda _, turn=move["turn"]: (
                "review" in page.actions or any(m["turn"] > turn for m in page.moves)
            )
        )
