"""What a host and a gateway print when they start: above all, how friends can join."""

import os
import sys

import click

from nlk_cli.output import output_encoding
from nlk_client.connection.address import Address
from nlk_client.text.qr_code import qr_lines

WEB_TIP = "With --web, friends can join from their phones, with nothing installed."
_INDENT = "    "


def join_command(address: Address) -> str:
    if ":" in address.host:  # An IPv6 address has brackets, which zsh would take for a pattern.
        return f'nlk join "{address}"'
    return f"nlk join {address}"


def host_invitation(own: Address, for_friends: list[Address]) -> list[str]:
    """Return the lines that tell friends and the operator how to join from a terminal."""
    if not for_friends:
        heading = "Only this machine can join."
    elif len(for_friends) == 1:
        heading = "Send this to your friends:"
    else:
        heading = "Send friends one of:"
    return [
        f"Hosting NLK on port {own.port}. Ctrl-C stops the host.",
        heading,
        *(_INDENT + join_command(address) for address in for_friends),
        "To play yourself, start the host with --play, or run this in another terminal:",
        _INDENT + join_command(own),
    ]


def web_invitation(urls: list[str]) -> list[str]:
    lines = ["Friends with a phone or a browser open:", *(_INDENT + url for url in urls)]
    if len(urls) > 1:
        lines.append("The QR code holds the first. To choose another, give it as --web-url.")
    return lines


def club_host(own: Address, url: str, page_port: int) -> list[str]:
    """Return the first lines of a host that others reach only through its proxy."""
    return [
        f"Hosting NLK on port {own.port}. Ctrl-C stops the host.",
        f"Your proxy must lead to port {page_port} of {own.host}.",
        "Members open this in a browser, or give it to `nlk join` or `nlk bot`:",
        _INDENT + url,
    ]


def shared_host(own: Address, local_links: list[str]) -> list[str]:
    """Return the first lines of a shared host, whose tunnel is not open yet."""
    return [
        f"Hosting NLK on port {own.port}, only for those who have its link. Ctrl-C stops the host.",
        "On this network, the link is:",
        _INDENT + local_links[0],
        "Opening a tunnel through Cloudflare, for friends elsewhere...",
    ]


def public_link(link: str, code: list[str]) -> list[str]:
    return [
        *code,
        "Send your friends this link. It works in a browser, and with `nlk join` and `nlk bot`:",
        _INDENT + link,
    ]


def no_tunnel(trouble: str, local_links: list[str]) -> list[str]:
    return [
        f"No tunnel is open, and nlk keeps trying. {trouble}".rstrip(),
        "On this network, games go on at:",
        _INDENT + local_links[0],
    ]


def qr_code(url: str) -> list[str]:
    """Return a QR code for the standard output, or no lines if that cannot show one."""
    try:
        "█▀▄".encode(output_encoding())
    except UnicodeEncodeError:
        return []
    lines = qr_lines(url)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        lines = [click.style(line, "bright_white", "black") for line in lines]
    return [_INDENT + line for line in lines]
