"""Making the report, inside the host."""

import os
from importlib.metadata import version

import trio

from nlk_cli.links import Links
from nlk_cli.status.report import HostReport, to_rows
from nlk_client.web.child import GatewayState
from nlk_server.lobby.lobby import Lobby
from nlk_server.store.store import Store


def answer_status(lobby: Lobby, store: Store, gateway: GatewayState | None, links: Links) -> None:
    """Have a host that has just started answer the operator's `status` from now on."""
    started_at = trio.current_time()
    # It is read now, since an upgrade replaces the installed files under the running host.
    own_version = version("nlk")

    def status_rows() -> list[tuple[str, str]]:
        now = trio.current_time()
        connected = sum(1 for player in lobby.roster if player.link)
        stored = store.status()
        report = HostReport(
            version=own_version,
            pid=os.getpid(),
            uptime_seconds=int(now - started_at),
            players=connected,
            players_away=len(lobby.roster) - connected,
            tables=len(lobby.tables),
            running_games=sum(1 for table in lobby.tables.by_name.values() if table.deal),
            store_bytes=stored.size,
            checkpoint_date=stored.checkpoint_date,
            finished_games=stored.games,
            dropped_games=stored.dropped_games,
            store_trouble=stored.trouble,
            web=gateway is not None,
        )
        if gateway:
            report.gateway_pid = gateway.pid
            report.gateway_restarts = gateway.restarts
            report.gateway_trouble = gateway.trouble
            if gateway.pid:
                report.gateway_silent_seconds = int(now - gateway.heard_at)
        if links.key:
            report.shared = True
            report.tunnel_address = links.tunnel.address or None
            report.tunnel_trouble = links.tunnel.trouble or None
        return to_rows(report)

    lobby.admin.status_rows = status_rows
