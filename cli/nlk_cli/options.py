"""Options and arguments that several commands share."""

import getpass
import os
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import nlk_client
from nlk_client import i18n
from nlk_net.bots.levels import LEVEL_NAMES, levels_for
from nlk_net.bots.search import NO_EXPERT, installed_search
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.rules import OPTIONS, parse_option, spell
from nlk_net.protocol.limits import MAIN_TABLE, MAX_MATCH
from nlk_net.sharing import plain_address
from nlk_net.text import clean_name, harmless, read_seconds

if TYPE_CHECKING:
    from nlk_client.connection.invitation import Invitation
    from nlk_net.protocol.requests import Join

_LONGEST_SECONDS = 7 * 24 * 3600
_LONGEST_URL = 200
_HIGHEST_PORT = 65535
_WEB_PORT_OFFSET = 80
# These are the Fetch standard's "bad ports", which belong to other services.
REFUSED_BY_BROWSERS = frozenset({
    1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102,
    103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465,
    512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993,
    995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668,
    6669, 6679, 6697, 10080,
})  # fmt: skip
_WEB_URL = re.compile(r"https?://[\w.:\[\]-]+(/[\w./~-]*)?", re.ASCII | re.IGNORECASE)

F = TypeVar("F", bound=Callable[..., Any])


class Parsed(click.ParamType[Any]):
    """A value read by a function whose `ValueError` says what is wrong."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)


class _PasswordOption(click.Option):
    """An option that asks for its value, and gives advice if there is no terminal to ask at."""

    def prompt_for_value(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings(action="ignore", category=getpass.GetPassWarning):
                return super().prompt_for_value(ctx)
        except click.Abort:
            if sys.stdin and sys.stdin.isatty():
                raise
            advice = "There is no terminal to ask at. Give --password TEXT or set NLK_PASSWORD."
            raise click.ClickException(advice) from None


def _seconds(text: str) -> float:
    seconds = read_seconds(text, _LONGEST_SECONDS)
    if seconds is None:
        raise ValueError(f"{text!r} is not a number of seconds, such as 0 or 1.5, up to a week.")
    return seconds


def _password(text: str) -> str:
    if not text or harmless(text) != text:
        raise ValueError("A password cannot be empty, or hold control characters.")
    return text


def _bot(text: str) -> str:
    """Return the name of a level that is installed, or the path of a file that exists."""
    level = text.lower()
    if level in levels_for(installed_search()):
        return level
    if os.path.isfile(text):
        return text
    if level in LEVEL_NAMES:
        raise ValueError(i18n.tr(NO_EXPERT))
    raise ValueError(f"{text!r} is neither a level ({', '.join(LEVEL_NAMES)}) nor a Python file.")


def _address(text: str) -> "nlk_client.Address":
    # `nlk_client` imports the class on this first use. It needs trio, which is slow to import.
    return nlk_client.Address.parse(text)


def _invitation(text: str) -> "Invitation":
    from nlk_client.connection.invitation import Invitation  # It needs trio too.

    return Invitation.parse(text)


def _web_url(text: str) -> str:
    """Return a URL as a browser writes it: in lower case up to its path, with no default port."""
    text = text.strip()
    if not _WEB_URL.fullmatch(text):
        raise ValueError(f"{text!r} is not an address such as https://cards.example.org/.")
    if len(text) > _LONGEST_URL:
        raise ValueError(f"It can have at most {_LONGEST_URL} characters.")
    scheme, _, rest = text.partition("://")
    place, _, path = (rest.rstrip("/") + "/").partition("/")
    default_port = ":443" if scheme.lower() == "https" else ":80"
    origin = f"{scheme}://{place.removesuffix(default_port)}"
    return f"{origin.lower()}/{path}"


def _ip_address(text: str) -> str:
    return plain_address(text.strip("[] "))


def _use_language(_ctx: click.Context, _param: click.Parameter, language: str | None) -> None:
    i18n.Translator(language or i18n.locale_language()).use()


def _without_brackets(_ctx: click.Context, _param: click.Parameter, text: str | None) -> str | None:
    return text.strip("[]") if text else None


def _rules_help() -> str:
    lines = ["\b", "House rules for --rule, the standard value first:"]  # \b keeps the line breaks.
    for rule_name, values in OPTIONS.items():
        lines.append(f"  {rule_name}={'|'.join(map(spell, values))}")
    return "\n".join(lines)


def _login_name() -> str:
    try:
        return clean_name(getpass.getuser().capitalize())
    except (ValueError, KeyError, OSError):
        return "Player"


NAME = Parsed("name", lambda text: clean_name(text, i18n.tr))
SECONDS = Parsed("seconds", _seconds)
ADDRESS = Parsed("address", _address)
INVITATION = Parsed("address", _invitation)
BOT = Parsed("LEVEL|FILE", _bot)
BOT_HELP = f"{', '.join(LEVEL_NAMES)}, or a Python file with `def choose(turn)`."
RULES_HELP = _rules_help()

address = click.argument("address", metavar="HOST[:PORT]", type=ADDRESS)
invitation = click.argument("invitation", metavar="HOST[:PORT]|LINK", type=INVITATION)
name = click.option(
    "--name", type=NAME, default=_login_name, help="Your name. Default: your login name."
)
whose_games = click.option(
    "--name", type=NAME, help="Whose games, if several share this folder. Default: who played last."
)
games = click.option(
    "--games", type=click.IntRange(min=1), metavar="N", help="Leave after this many games."
)
plain = click.option(
    "--plain", is_flag=True, help="Use the line client, which suits pipes and screen readers."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
bell = click.option("--bell", is_flag=True, help="Ring the terminal's bell at your move.")
lang = click.option(
    "--lang",
    type=click.Choice(i18n.languages(), case_sensitive=False),
    is_eager=True,  # The errors in the other options are then in this language.
    expose_value=False,
    callback=_use_language,
    help="The language. Default: your locale's.",
)
password = click.option(
    "--password",
    cls=_PasswordOption,
    type=Parsed("text", _password),
    envvar="NLK_PASSWORD",
    prompt=True,
    prompt_required=False,
    hide_input=True,
    help="The host's password. With no TEXT it is asked for. NLK_PASSWORD also sets it.",
)
trace = click.option(
    "--trace", is_flag=True, help="Print every frame, decoded, with tokens and passwords masked."
)
seed = click.option(
    "--seed", metavar="TEXT", help="Deal repeatably. Whoever knows the seed knows the cards."
)
bind = click.option(
    "--bind",
    metavar="ADDR",
    callback=_without_brackets,
    help="Listen only here. Default: every interface.",
)
_PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
tls_cert = click.option("--tls-cert", type=_PEM_FILE, help="Encrypt with this certificate (PEM).")
tls_key = click.option(
    "--tls-key", type=_PEM_FILE, help="Its key, unless that is in the same file."
)
web_url = click.option(
    "--web-url", type=Parsed("url", _web_url), help="The page's address, for links and the QR code."
)
web_proxy = click.option(
    "--web-proxy",
    type=Parsed("addr", _ip_address),
    multiple=True,
    help="Believe X-Forwarded-For from the reverse proxy at this address. May be repeated.",
)


def was_given(option: str) -> bool:
    """Return whether the command line has this option. A default or a variable does not count."""
    source = click.get_current_context().get_parameter_source(option)
    return source is click.ParameterSource.COMMANDLINE


def password_for(invitation: "Invitation", password: str | None) -> str | None:
    """Return what to offer the host. A link's key comes before a password that was left set."""
    if was_given("password"):
        return password
    return invitation.host_key or password


def table_for(invitation: "Invitation", table: str) -> "Join":
    """Return the request for the link's table, unless --table names another."""
    return invitation.place(table if was_given("table") or not invitation.table else None)


def keeps_seat(invitation: "Invitation") -> bool:
    """Return whether the player has asked for no table, and so means the one where they sit."""
    return invitation.is_bare_link and not was_given("table")


def check_certificate(certificate: Path | None, key: Path | None) -> None:
    if key and not certificate:
        raise click.UsageError("--tls-key needs its certificate: give --tls-cert too.")


def web_port_for(host_port: int, *, behind_proxy: bool = False) -> int:
    """Return the page's default port, which is 0 if the system is to pick one.

    A port that browsers refuse is passed over, unless only a proxy is to connect to it.
    """
    web_port = host_port + _WEB_PORT_OFFSET
    while web_port in REFUSED_BY_BROWSERS and not behind_proxy:
        web_port += 1
    if host_port == 0 or web_port > _HIGHEST_PORT:
        return 0
    return web_port


def port(
    *flags: str, default: int | None, help: str = "The port to listen on; 0 picks a free one."
) -> Callable[[F], F]:
    number = click.IntRange(0, _HIGHEST_PORT)
    return click.option(
        *flags, type=number, metavar="PORT", default=default, show_default=True, help=help
    )


def seconds(flag: str, default: float, help: str) -> Callable[[F], F]:
    return click.option(flag, type=SECONDS, default=default, show_default=True, help=help)


reconnect = seconds("--reconnect", 120, "How long to keep trying if the connection is lost.")


def table(envvar: str | None = None) -> Callable[[F], F]:
    return click.option(
        "--table",
        type=NAME,
        default=MAIN_TABLE,
        envvar=envvar,
        show_default=True,
        help="The table to join. It is made if it does not exist.",
    )


def pace(default: float = 0.5) -> Callable[[F], F]:
    return seconds("--pace", default, "The pause between moves; 0 for no pauses or animation.")


def players(help: str, default: int | None = None) -> Callable[[F], F]:
    size = click.IntRange(MIN_PLAYERS, MAX_PLAYERS)
    return click.option("--players", type=size, metavar="N", default=default, help=help)


def match(heading: str) -> Callable[[F], F]:
    help = f"{heading}: play until somebody has lost N games."
    return click.option("--match", type=click.IntRange(1, MAX_MATCH), metavar="N", help=help)


def rule(help: str) -> Callable[[F], F]:
    return click.option(
        "--rule",
        "rules",
        type=Parsed("NAME=VALUE", lambda text: parse_option(text, i18n.tr)),
        multiple=True,
        callback=lambda _ctx, _param, pairs: dict(pairs),
        help=f"{help} May be repeated.",
    )
