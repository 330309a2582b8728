"""`nlk --help` lists the commands without loading them."""

import pkgutil
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from nlk_cli import commands
from nlk_cli.main import COMMANDS, nlk


def test_each_command_is_listed_with_the_first_sentence_of_its_help():
    listed = {name: summary for section in COMMANDS.values() for name, summary in section.items()}
    context = click.Context(nlk)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert listed == {n: nlk.get_command(context, n).get_short_help_str(200) for n in names}


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'history'?" in CliRunner().invoke(nlk, ["histroy"]).output


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_load_no_command(flag):
    command = [sys.executable, "-X", "importtime", "-m", "nlk_cli", flag]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "nlk_cli.main" in imported
    for slow in ("nlk_cli.options", "nlk_net.game", "trio", "msgspec"):
        assert slow not in imported
