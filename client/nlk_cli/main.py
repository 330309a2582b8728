"""The `nlk` command group."""

import io
import sys
from importlib import import_module

import click

from nlk_cli.menu import at_terminal, choose_command
from nlk_client import i18n
from nlk_client.i18n import tr
from nlk_net.text import harmless

COMMANDS = (
    "play learn rules host web admin join tables standings history replay review puzzle stats "
    "bot retry arena compare tournament check schema"
)


@click.group(
    commands=[
        getattr(import_module(f"nlk_cli.commands.{name}"), name) for name in COMMANDS.split()
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nlk")
def nlk() -> None:
    """NLK, the Hungarian card game for 4 to 9 players. New here? Try `nlk learn`."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        arguments = None
        if not sys.argv[1:] and at_terminal():
            i18n.current.set(i18n.locale_language())
            arguments = choose_command()
        sys.exit(nlk.main(arguments, prog_name="nlk", standalone_mode=False))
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
        click.echo(tr("Error: {message}", message=error), err=True)
        sys.exit(1)
