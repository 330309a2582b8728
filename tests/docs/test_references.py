"""Every link of the manual leads somewhere, and every command and option that it names exists."""

import re
from importlib.util import find_spec

import click
import pytest

from nlk_cli.main import nlk
from tests.support.manual import PAGES, displayed_commands, prose, quoted
from tests.support.processes import ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    found = re.findall(r'\]\(([^)\s]+)\)|src="([^"]+)"', prose(page))
    return [link or picture for link, picture in found if not link.startswith("https://")]


def flags_of(name):
    context = click.Context(nlk, help_option_names=["--help"])
    command = nlk.get_command(context, name)
    assert command, f"There is no command {name}."
    return {flag for option in command.get_params(context) for flag in option.opts}


@each_page
def test_each_link_leads_to_a_file_and_its_heading(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_both_readmes_lead_to_every_page_and_show_the_same_commands():
    english, ukrainian = ROOT / "README.md", ROOT / "README.uk.md"
    assert {ROOT / link.partition("#")[0] for link in links(english)} >= set(PAGES) - {english}
    assert set(links(english)) ^ set(links(ukrainian)) == {english.name, ukrainian.name}
    assert displayed_commands(english) == displayed_commands(ukrainian)


@each_page
def test_each_command_in_the_text_has_the_options_that_it_is_given(page):
    for text in quoted(page) + displayed_commands(page):
        if found := re.match(r"nlk ([a-z]+)( .*|$)", text):
            own_arguments = found[2].partition(" -- ")[0]
            assert set(re.findall(r"--[a-z][\w-]*", own_arguments)) <= flags_of(found[1]), text


def test_each_option_that_is_named_alone_belongs_to_a_command():
    known = {flag for name in nlk.commands for flag in flags_of(name)}
    known |= {"--visitors", "--beside"}  # These two are the benchmarks'.
    named = {text.split()[0] for page in PAGES for text in quoted(page) if text.startswith("--")}
    assert named - known == set()


def test_each_target_benchmark_and_module_that_is_to_be_run_exists():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.M)
    assert set(re.findall(r"(?:`|^ {4})make ([\w-]+)", text, re.M)) - set(targets) == set()
    benchmarks = set(re.findall(r"\w+", (ROOT / "benchmarks/__main__.py").read_text("utf-8")))
    assert set(re.findall(r'make bench ARGS="?(\w+)', text)) - benchmarks == set()
    assert [name for name in re.findall(r"python -m ([\w.]+)", text) if not find_spec(name)] == []
