"""`nlk host`"""

from collections.abc import Callable
from pathlib import Path

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.hosting import HostOptions, PageOptions, host_until_stopped
from nlk_cli.tunnel import find_cloudflared
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.protocol.limits import DEFAULT_PORT
from nlk_server.deployment import DeployOptions
from nlk_server.settings import LADDER_SECONDS, STORE_MIB, Limits, Settings


def _limit(flag: str, default: int, help: str) -> Callable[[options.F], options.F]:
    number = click.IntRange(min=1)
    return click.option(
        flag, type=number, metavar="N", default=default, show_default=True, help=help
    )


@click.command(
    cls=Command,
    examples=["nlk host --web --play", "nlk host --share --play --match 3", "nlk host --port 7000"],
    groups={
        "How friends get in": "--web --share --port --password",
        "The table main": "--players --bots --rule --match --turn-seconds --seed",
        "Playing in this terminal": "--play --name --lang --pace --plain --bell",
        "The store": "--fresh --data --store-mib",
        "A club's server": "--bind --web-port --web-url --web-proxy --tls --tls-cert --tls-key",
        "Limits": "--max-connections --max-per-address --max-tables",
        "Bots": "--ladder --trace",
    },
    epilog=options.RULES_HELP,
)
@options.port("--port", default=DEFAULT_PORT)
@options.bind
@click.option("--web", is_flag=True, help="Also serve a page, for phones and browsers.")
@click.option(
    "--share",
    is_flag=True,
    help="Get one link for friends anywhere, which keeps strangers out. It needs cloudflared.",
)
@options.port("--web-port", default=None, help="The page's port. Default: --port plus 80.")
@options.web_url
@options.web_proxy
@options.players("Seats at the table main. Default: any number from 4 to 9.")
@click.option(
    "--bots",
    type=click.IntRange(0, MAX_PLAYERS),
    metavar="N",
    default=0,
    help="House bots at the table main. They give up their seats to people.",
)
@options.rule("A house rule for the table main.")
@options.match("A match at the table main")
@click.option(
    "--ladder",
    is_flag=True,
    help="Keep seating those who join the table `ladder` with others near their rating, "
    "under --players and --rule. A move there has "
    f"{LADDER_SECONDS} s, unless you give --turn-seconds.",
)
@options.seed
@options.seconds("--turn-seconds", 60, "The time for a move; 0 for no clock.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to keep the games. Default: a folder for this port in your data directory.",
)
@click.option("--fresh", is_flag=True, help="Start a new evening. Accounts and results stay.")
@_limit("--store-mib", STORE_MIB, "Past this size in MiB, the store drops finished games.")
@options.password
@click.option("--tls", is_flag=True, help="Encrypt, with a certificate that the host makes itself.")
@options.tls_cert
@options.tls_key
@options.trace
@_limit("--max-connections", Limits.connections, "The most connections in all.")
@_limit("--max-per-address", Limits.per_address, "The most from any other machine's address.")
@_limit("--max-tables", Limits.tables, "The most tables.")
@click.option("--play", is_flag=True, help="Sit down at main yourself, in this terminal.")
@options.name
@options.pace()
@options.plain
@options.bell
@options.lang
def host(
    port: int,
    bind: str | None,
    web: bool,
    share: bool,
    web_port: int | None,
    web_url: str | None,
    web_proxy: tuple[str, ...],
    players: int | None,
    bots: int,
    rules: dict[str, object],
    match: int | None,
    ladder: bool,
    seed: str | None,
    turn_seconds: float,
    data: Path | None,
    fresh: bool,
    store_mib: int,
    password: str | None,
    tls: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    trace: bool,
    max_connections: int,
    max_per_address: int,
    max_tables: int,
    play: bool,
    name: str,
    pace: float,
    plain: bool,
    bell: bool,
) -> None:
    """Run a host for friends and bots to join."""
    if players and bots > players:
        raise click.UsageError(f"--bots {bots} is more than the {players} seats of --players.")
    options.check_certificate(tls_cert, tls_key)
    page = None
    if web or share:
        if web_port is None:
            web_port = options.web_port_for(port, behind_proxy=bool(web_proxy))
        page = PageOptions(
            port=web_port,
            url=web_url,
            proxies=frozenset(web_proxy),
            cloudflared=find_cloudflared() if share else None,
        )
    elif web_port is not None or web_url or web_proxy:
        raise click.UsageError("The --web-... options are for the page: give --web too.")

    settings = Settings(
        players=players,
        bots=bots,
        rules=Rules().with_options(rules),
        match=match,
        seed=seed,
        password=password,
        shared=share,
        turn_seconds=turn_seconds,
        ladder=ladder,
        ladder_seconds=_ladder_seconds(turn_seconds),
        trace=trace,
        limits=Limits(connections=max_connections, per_address=max_per_address, tables=max_tables),
    )
    deploy = DeployOptions(
        fresh=fresh, store_mib=store_mib, tls=tls, tls_cert=tls_cert, tls_key=tls_key
    )
    chosen = HostOptions(
        settings=settings, deploy=deploy, bind=bind, port=port, data=data, page=page
    )
    if play:
        # The clients are slow to import, and a host that nobody plays at does not need them.
        from nlk_cli.host_and_play import host_and_play

        host_and_play(chosen, name=name, pace=pace, bell=bell, plain=plain)
    else:
        host_until_stopped(chosen)


def _ladder_seconds(turn_seconds: float) -> float:
    """Return the time for a move on the ladder, which always has a clock."""
    source = click.get_current_context().get_parameter_source("turn_seconds")
    if turn_seconds and source is not click.ParameterSource.DEFAULT:
        return turn_seconds
    return LADDER_SECONDS
