"""The `nlk` command group."""

import errno
import glob
import io
import os
import sys
from importlib import import_module

import click

from nlk_cli.menu import at_terminal, choose_command
from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_net.text import harmless

# By who uses them.
COMMANDS = {
    "Playing alone": "learn play rules review puzzle stats history replay",
    "Playing with friends": "host join tables standings web admin",
    "Writing bots": "bot arena compare tournament retry check schema",
}
_TAKE_TEXT = ("--password", "--seed", "--name", "--table", "--key")


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    (name.ljust(10), self.commands[name].get_short_help_str(200))
                    for name in names.split()
                )


@click.group(
    cls=_Commands,
    commands=[
        getattr(import_module(f"nlk_cli.commands.{name}"), name)
        for names in COMMANDS.values()
        for name in names.split()
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nlk")
def nlk() -> None:
    """NLK, the Hungarian card game for 4 to 9 players. New here? Try `nlk learn`."""


def expand_patterns(arguments: list[str]) -> list[str]:
    """As Windows' shells do not. Click's own way would also change a password such as pa$$word."""
    expanded = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_text = word.startswith("-") or before in _TAKE_TEXT
        path = word if is_text else os.path.expanduser(word)
        expanded += [word] if is_text else sorted(glob.glob(path)) or [path]
    return expanded


def _prepare_for_windows() -> None:
    import colorama

    colorama.just_fix_windows_console()
    if isinstance(sys.stdin, io.TextIOWrapper) and "PYTHONIOENCODING" not in os.environ:
        sys.stdin.reconfigure(encoding="utf-8")  # a console is so already, and a pipe is not
    sys.argv[1:] = expand_patterns(sys.argv[1:])


def main() -> None:
    if sys.platform == "win32":
        _prepare_for_windows()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        arguments = None
        if not sys.argv[1:] and at_terminal():
            i18n.Translator(i18n.locale_language()).use()
            arguments = choose_command()
        sys.exit(
            nlk.main(arguments, prog_name="nlk", standalone_mode=False, windows_expand_args=False)
        )
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        message = " ".join(error.format_message().split())
        if isinstance(error, click.MissingParameter) and "--password" in sys.argv[:-1]:
            message += " Put it first: the word after --password is taken for the password."
        if isinstance(error, click.UsageError) and error.ctx:
            message += f" See `{error.ctx.command_path} --help`."
        click.echo(tr("Error: {message}", message=harmless(message)), err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except OSError as error:  # such as output to a full disk
        # Windows' way to say that the reader of a pipe has gone. Click handles the others'.
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        else:
            click.echo(tr("Error: {message}", message=error), err=True)
        sys.exit(1)
