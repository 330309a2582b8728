"""Judging a host's report, and printing it for a person or as JSON."""

import json
import time

import click
import msgspec

from nlk_cli.output import output_style
from nlk_cli.status.children import ChildProcess, child_processes
from nlk_cli.status.report import HostReport
from nlk_cli.times import date_and_time, duration
from nlk_net.io.files import MIB
from nlk_net.text import counted


def show_status(report: HostReport, *, as_json: bool) -> None:
    """Print the status. Raises `click.ClickException` afterwards if the host is unwell."""
    children = child_processes(report)
    problems = _problems(report, children)
    if as_json:
        _print_json(problems, **_fields(report), children=children)
    else:
        click.echo("\n".join(output_style().columns(_rows(report, children), indent="")))
    if problems:
        raise click.ClickException(f"The host is unwell. {' '.join(problems)}")


def show_no_answer(problem: str) -> None:
    """Print the JSON for a host that could not be asked."""
    _print_json([problem])


def _problems(report: HostReport, children: list[ChildProcess]) -> list[str]:
    problems = []
    if report.store_trouble:
        problems.append(report.store_trouble)
    for child in children:
        if child.state == "stopped":
            problems.append(
                f"The {child.role} (process {child.pid}) is stopped. Kill it to have it replaced."
            )
        elif child.state == "silent":
            silence = duration(report.gateway_silent_seconds)
            problems.append(f"The gateway has been silent for {silence}, and will be replaced.")
        elif child.state == "down" and child.role == "gateway":
            reason = report.gateway_trouble or "It is being started."
            problems.append(f"The gateway is down. {reason}")
    if report.shared and not report.tunnel_address:
        problems.append(f"No tunnel is open. {report.tunnel_trouble or 'It is being started.'}")
    return problems


def _print_json(problems: list[str], **fields: object) -> None:
    status = {"ok": not problems, "problems": problems, **fields}
    click.echo(json.dumps(msgspec.to_builtins(status), indent=2))


def _fields(report: HostReport) -> dict[str, object]:
    return {
        "version": report.version,
        "pid": report.pid,
        "uptime_seconds": report.uptime_seconds,
        "players": report.players,
        "players_away": report.players_away,
        "tables": report.tables,
        "running_games": report.running_games,
        "store": {
            "bytes": report.store_bytes,
            "last_checkpoint": report.checkpoint_date,
            "finished_games": report.finished_games,
            "dropped_games": report.dropped_games,
        },
    }


def _rows(report: HostReport, children: list[ChildProcess]) -> list[tuple[str, str]]:
    checkpoint_age = duration(time.time() - report.checkpoint_date)
    rows = [
        ("Host", f"nlk {report.version}, process {report.pid}"),
        ("Uptime", duration(report.uptime_seconds)),
        ("Players", f"{report.players:,} connected, {report.players_away:,} away"),
        ("Tables", f"{report.tables:,}, with {counted(report.running_games, 'running game')}"),
        ("Store", f"{report.store_bytes / MIB:,.1f} MiB"),
        ("Finished games", f"{report.finished_games:,} kept, {report.dropped_games:,} dropped"),
        ("Last checkpoint", f"{date_and_time(report.checkpoint_date)}, {checkpoint_age} ago"),
    ]
    if report.shared:
        rows.append(("Tunnel", report.tunnel_address or "down"))
    rows += [(child.role.capitalize(), _child_text(child)) for child in children]
    if not children:
        rows.append(("Child processes", "none"))
    return rows


def _child_text(child: ChildProcess) -> str:
    parts: list[str] = [child.state]
    if child.pid:
        parts.append(f"process {child.pid}")
    if child.memory_bytes:
        parts.append(f"{child.memory_bytes / MIB:,.0f} MiB")
    if child.restarts is not None:
        parts.append(counted(child.restarts, "restart"))
    return ", ".join(parts)
