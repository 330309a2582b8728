"""The quick tunnel of `nlk host --share`, which is `cloudflared` as a supervised child.

Its log is for people and may change, so the public name is read from its metrics server. That
server has `/quicktunnel` for the name, and answers `/ready` with 200 while the tunnel is connected.
"""

import http.client
import json
import os
import re
import shutil
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import click
import trio

from nlk_net.io.processes.asynchronous import Process
from nlk_net.io.processes.messages import exit_text
from nlk_net.text import harmless

# cloudflared mends a lost connection by itself, under the same name. It gets this long for that.
UNREADY_SECONDS = 90
_ASK_SECONDS = 5
_SECONDS_BETWEEN_ASKS_AT_START = 0.1
_SECONDS_BETWEEN_ASKS = 3
_FIRST_WAIT_SECONDS = 1
_LONGEST_WAIT_SECONDS = 60  # Cloudflare limits how often an address may ask for a tunnel.
_STEADY_SECONDS = 180  # A tunnel that lasts this long has worked, so the next is asked for at once.
_LONGEST_OUTPUT = 300
_HOSTNAME = re.compile(r"(?:https://)?([a-z0-9.-]{1,253}(?::[0-9]{1,5})?)/?")
_CONFIG_FOLDERS = (
    *("~/.cloudflared", "~/.cloudflare-warp", "~/cloudflare-warp"),
    *("/etc/cloudflared", "/usr/local/etc/cloudflared"),
)
_CONFIG_NAMES = ("config.yml", "config.yaml")
# These only say how to reach Cloudflare, which a strict firewall may need.
_SETTINGS_KEPT = ("TUNNEL_TRANSPORT_PROTOCOL", "TUNNEL_EDGE_IP_VERSION")
_RELEASES = "https://github.com/cloudflare/cloudflared/releases"


@dataclass(frozen=True)
class TunnelNews:
    address: str = ""  # The page is at this address. It is empty if the tunnel is down.
    trouble: str = ""  # A sentence says why it is down.


def find_cloudflared() -> str:
    """Return the path of `cloudflared`. Raises `click.ClickException`."""
    if path := shutil.which("cloudflared"):
        return path
    raise click.ClickException(
        "--share needs Cloudflare's free program cloudflared, which is not on the PATH. "
        f"{_how_to_install()} It needs no account."
    )


def _how_to_install() -> str:
    if sys.platform == "darwin":
        return "Install it with `brew install cloudflared`."
    if sys.platform == "win32":
        return "Install it with `winget install Cloudflare.cloudflared`, and open a new terminal."
    if shutil.which("pacman"):
        return "Install it with `sudo pacman -S cloudflared`."
    if shutil.which("dpkg"):
        return f"Download its .deb from {_RELEASES} and install that with `sudo dpkg -i FILE`."
    if shutil.which("rpm"):
        return f"Download its .rpm from {_RELEASES} and install that with `sudo rpm -i FILE`."
    return f"Download it from {_RELEASES} into a folder on the PATH, and make it executable."


async def keep_tunnel(program: str, port: int, report: Callable[[TunnelNews], None]) -> NoReturn:
    """Keep a tunnel open to this port on loopback, and report each new address and each death."""
    wait = _FIRST_WAIT_SECONDS
    while True:
        started_at = trio.current_time()
        report(TunnelNews(trouble=await _run_once(program, port, report)))
        if trio.current_time() - started_at > _STEADY_SECONDS:
            wait = _FIRST_WAIT_SECONDS
        await trio.sleep(wait)
        wait = min(2 * wait, _LONGEST_WAIT_SECONDS)


async def _run_once(program: str, port: int, report: Callable[[TunnelNews], None]) -> str:
    """Run one tunnel to its end, and return a sentence on why it has ended."""
    try:
        metrics_port = _free_port()
        process = await Process.start_program(_command(program, port, metrics_port), _environment())
    except OSError as error:
        return f"cloudflared could not be started: {error.strerror}."
    output = b""

    async def keep_end_of_output() -> None:
        nonlocal output
        while data := await process.read_output():
            output = (output + data)[-_LONGEST_OUTPUT:]
        await process.wait()
        nursery.cancel_scope.cancel()

    async with process:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_end_of_output)
            await _watch(metrics_port, report)
            nursery.cancel_scope.cancel()
        status = process.poll()
    if status is None:
        reason = f"cloudflared had no connection to Cloudflare for {UNREADY_SECONDS} seconds."
    else:
        reason = f"cloudflared {exit_text(status)}."
    last_line = output.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{reason} Its last words: {harmless(last_line)}" if last_line else reason


def _command(program: str, port: int, metrics_port: int) -> list[str]:
    command = [program, "tunnel", "--no-autoupdate"]
    # The rules in a user's own configuration would override --url, and publish their other sites.
    folders = [Path(os.path.expanduser(folder)) for folder in _CONFIG_FOLDERS]
    if any(os.path.exists(folder / name) for folder in folders for name in _CONFIG_NAMES):
        command.append("--config=")
    return [*command, "--metrics", f"127.0.0.1:{metrics_port}", "--url", f"http://127.0.0.1:{port}"]


def _environment() -> dict[str, str]:
    """Return ours without the host's password, and without the settings of a user's own tunnel."""
    return {
        name: value
        for name, value in os.environ.items()
        if name != "NLK_PASSWORD" and (not name.startswith("TUNNEL_") or name in _SETTINGS_KEPT)
    }


def _free_port() -> int:
    """Return a port that is free now. If it is taken meanwhile, the next start gets another."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


async def _watch(metrics_port: int, report: Callable[[TunnelNews], None]) -> None:
    """Report the address once the tunnel is ready, and return when it has long been unready."""
    reported = ""
    # Seconds are added up and not read from the clock, so that a laptop's sleep does not count.
    unready_for = 0.0
    while unready_for < UNREADY_SECONDS:
        asked_at = trio.current_time()
        address = await trio.to_thread.run_sync(_address, metrics_port, abandon_on_cancel=True)
        if address and address != reported:
            reported = address
            report(TunnelNews(address))
        pause = _SECONDS_BETWEEN_ASKS if reported else _SECONDS_BETWEEN_ASKS_AT_START
        waited = min(trio.current_time() - asked_at, _ASK_SECONDS)
        unready_for = 0 if address else unready_for + waited + pause
        await trio.sleep(pause)


def _address(metrics_port: int) -> str:
    """Return the page's public address, or "" unless the tunnel is ready."""
    try:
        _get(metrics_port, "/ready")
        found = _HOSTNAME.fullmatch(json.loads(_get(metrics_port, "/quicktunnel"))["hostname"])
    except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError):
        return ""
    return f"https://{found[1]}/" if found else ""


def _get(port: int, path: str) -> bytes:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=_ASK_SECONDS)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        if response.status != http.HTTPStatus.OK:
            raise http.client.HTTPException(response.status)
        return response.read(4096)
    finally:
        connection.close()
