"""What several tests of the gateway need."""

from nlk_client.web.serving import GatewayConfig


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
