"""The pages of the manual, and the commands that stand in them."""

import re

from tests.support.processes import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose(page):
    """Return a page without its fenced code."""
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def displayed_commands(page):
    """Return the `nlk` commands that stand on lines of their own, without their comments."""
    before = r"^(?: {4,}|ExecStart=)(?:yes '' \| )?(?:/opt/nlk/bin/)?"
    lines = re.findall(before + r"(nlk .*)", page.read_text("utf-8"), re.M)
    return [line.partition(" # ")[0].strip() for line in lines]


def quoted(page):
    """Return all that stands between backticks in a page's text."""
    return [" ".join(text.split()) for text in re.findall(r"`([^`]+)`", prose(page))]
