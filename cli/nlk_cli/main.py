"""The `nlk` command group, and the one place where errors become messages and exit statuses.

A command's module is imported only when that command is asked for. So the module can import what
it needs at its top, and `nlk --help` still loads nothing but this file and click.
"""

import errno
import glob
import io
import os
import sys
from importlib import import_module

import click

from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_net.text import harmless

# The command NAME is the function NAME in commands/NAME.py. Its summary here is the first sentence
# of that function's docstring, and a test holds the two equal.
COMMANDS = {
    "For a player": {
        "learn": "Learn the game by playing it, in about three minutes.",
        "play": "Play alone against bots, with no set-up.",
        "join": "Play at a host's table, by its address or its link.",
        "rules": "Read the rules in one screen.",
        "review": "Find the moves that decided a finished game, and play on from them.",
        "puzzle": "Find the one way out of an endgame.",
        "stats": "Show how often you lose, against whom, and whether you are getting better.",
        "history": "List your finished games.",
        "replay": "Step through a finished game with all hands open.",
    },
    "For the evening's host": {
        "host": "Run a host for friends and bots to join.",
        "tables": "List a host's tables.",
        "standings": "Show a host's standings: games, losses and ratings.",
    },
    "For a club's operator": {
        "admin": "Manage a host that you run on this machine.",
        "web": "Serve the page for phones and browsers, for a host that runs elsewhere.",
    },
    "For a bot's author": {
        "arena": "Measure bots against each other at one table.",
        "compare": "Say whether one bot is better than another, and stop as soon as that is known.",
        "bot": "Seat a bot at a host's table, over the network.",
        "retry": "Give a bot the turn at which it failed once more.",
        "check": "Check that a client in any language keeps to the protocol.",
        "schema": "Print the JSON Schema of every message.",
    },
    "For a contest's organiser": {
        "tournament": "Rate 4 to 200 bots at changing tables, each in a sandbox.",
    },
}
# The values of these options are not paths.
_TEXT_OPTIONS = ("--password", "--seed", "--name", "--table", "--key")
_INTERRUPTED = 130  # Shells use this exit status for Ctrl-C.


class _LazyGroup(click.Group):
    """A group that holds an empty stand-in for each command, and imports the real one on demand.

    The stand-ins give click the names, from which it suggests a command after a typing mistake.
    """

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            return None
        command: click.Command = getattr(import_module(f"nlk_cli.commands.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))  # All sections share one column for the names.
        for heading, summaries in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items()])


@click.group(
    cls=_LazyGroup,
    commands=[click.Command(name) for section in COMMANDS.values() for name in section],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`nlk COMMAND --help` gives an example and the options.",
)
@click.version_option(package_name="nlk")
def nlk() -> None:
    """NLK, the Hungarian card game for 4 to 9 players. New here? Try `nlk learn`."""


def main() -> None:
    if sys.platform == "win32":
        _prepare_for_windows()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        arguments = sys.argv[1:] or _ask_for_command()
        sys.exit(
            nlk.main(arguments, prog_name="nlk", standalone_mode=False, windows_expand_args=False)
        )
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        click.echo(tr("Error: {message}", message=_one_line(error)), err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(_INTERRUPTED)
    except OSError as error:  # For example, the output goes to a full disk.
        # Windows reports EINVAL when a pipe's reader has gone. Click handles the other systems.
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        else:
            click.echo(tr("Error: {message}", message=error), err=True)
        sys.exit(1)


def _ask_for_command() -> list[str]:
    """Return the arguments that the user picks from a menu, or none if there is no terminal."""
    from nlk_cli import menu  # It is slow to import, and `nlk --help` does not need it.

    if not menu.at_terminal():
        return []
    i18n.Translator(i18n.locale_language()).use()
    return menu.choose_command()


def _one_line(error: click.ClickException) -> str:
    message = " ".join(error.format_message().split())
    if isinstance(error, click.MissingParameter) and "--password" in sys.argv[:-1]:
        message += " Put it first: the word after --password is taken for the password."
    if isinstance(error, click.UsageError) and error.ctx:
        message += f" See `{error.ctx.command_path} --help`."
    return harmless(message)


def _prepare_for_windows() -> None:
    import colorama  # It is installed only on Windows.

    colorama.just_fix_windows_console()
    if isinstance(sys.stdin, io.TextIOWrapper) and "PYTHONIOENCODING" not in os.environ:
        sys.stdin.reconfigure(encoding="utf-8")  # A console uses UTF-8 already, but a pipe doesn't.
    sys.argv[1:] = expand_patterns(sys.argv[1:])


def expand_patterns(arguments: list[str]) -> list[str]:
    """Expand `~` and patterns such as `*.py`, which Windows' shells leave to the program.

    Click can do that too, but it would also change a password such as pa$$word.
    """
    expanded = []
    previous = ""
    for word in arguments:
        if word.startswith("-") or previous in _TEXT_OPTIONS:
            expanded.append(word)
        else:
            path = os.path.expanduser(word)
            expanded.extend(sorted(glob.glob(path)) or [path])
        previous = word
    return expanded
