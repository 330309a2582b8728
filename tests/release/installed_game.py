"""A phone, a terminal and a bot play one game with an installed nlk, outside the checkout.

python -m tests.release.installed_game PATH_OF_NLK
"""

import sys
import tempfile
from pathlib import Path

from tests.support.browser import Visitor, chromium
from tests.support.processes import ENTERS, Processes


def play(nlk, browser):
    host = nlk.host("--web", "--players", 4, "--bots", 1)
    # A patient visitor loads none of the checkout's files.
    phone = Visitor(browser, host.url, patient=True).enter("Phone")
    options = ["--name", "Terminal", "--pace", 0, "--games", 1]
    terminal = nlk.start("join", host.address, *options, typing=ENTERS)
    bot = nlk.start("bot", host.url, "--games", 1)
    phone.start()
    phone.play_until()
    assert "The shuffle checks out" in terminal.finish()
    assert "Game 1:" in bot.finish()
    assert phone.problems == []
    print("A phone, a terminal and a bot have played a game.")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Processes(Path(folder), [sys.argv[1]]) as processes,
        chromium() as browser,
    ):
        play(processes, browser)
