"""`nlk --help` lists the commands without loading them."""

import pkgutil
import re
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


@pytest.mark.parametrize("name", nlk.commands)
def test_a_commands_help_has_an_example_and_each_option_once_in_short_lists(name):
    command = nlk.get_command(click.Context(nlk), name)
    text = CliRunner().invoke(nlk, [name, "--help"]).output
    assert re.search(rf"^Examples?:\n  nlk {name}\b", text, re.M)
    below_description = text.partition("\nExample")[2]
    sections = below_description.split("\n\n")
    lists = [re.findall(r"^  (?!--help)(--[\w-]+)", section, re.M) for section in sections]
    flags = [each.opts[0] for each in command.params if isinstance(each, click.Option)]
    assert sorted(flag for listed in lists for flag in listed) == sorted(flags)
    assert max(map(len, lists)) <= 8
