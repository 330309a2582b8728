"""The `nlk` command group."""

import io
import sys

import click

from nlk_cli.commands.arena import arena
from nlk_cli.commands.bot import bot
from nlk_cli.commands.check import check
from nlk_cli.commands.history import history
from nlk_cli.commands.host import host
from nlk_cli.commands.join import join
from nlk_cli.commands.learn import learn
from nlk_cli.commands.play import play
from nlk_cli.commands.replay import replay
from nlk_cli.commands.retry import retry
from nlk_cli.commands.rules import rules
from nlk_cli.commands.schema import schema
from nlk_cli.commands.tables import tables
from nlk_client.i18n import tr
from nlk_net.text import harmless


@click.group(
    commands=[
        play,
        learn,
        rules,
        host,
        join,
        tables,
        history,
        replay,
        bot,
        retry,
        arena,
        check,
        schema,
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
        sys.exit(nlk.main(prog_name="nlk", standalone_mode=False))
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
